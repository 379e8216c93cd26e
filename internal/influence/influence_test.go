package influence

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/sheet"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheFunctionBeatsTheHeuristicsAndSurvivesItsFile(t *testing.T) {
	logs, backend := must(new(Reader).Finish(simulated(4, 4000))), must(cpu.New(cpu.Options{Threads: 1}))
	learned := must(Learn(t.Context(), logs, backend, 3000, 101))
	file := must(learned.Marshal())
	loaded := must(Unmarshal(file, backend))
	all, _ := Score(loaded, logs)
	if all.Learned > all.BestHeuristic()/2 || all.RecentVariance >= all.Constant || all.PresentWeather >= all.Constant {
		t.Errorf("the errors are %+v", all)
	}
	weather, trust := &[History][2]float64{{3, 800}, {9, 100}, {4, 500}, {12, 900}, {6, 50}}, make([]float64, loaded.Kinds())
	loaded.Trust(weather, trust)
	if want := learned.predict(&[inputs]float32{3, 800, 9, 100, 4, 500, 12, 900, 6, 50}); float32(trust[3]) != want[3] || trust[0] < 0.9 || trust[3] > 0.5 {
		t.Errorf("in wild weather %v have trust %v, and had %v", loaded.kinds, trust, want)
	}
	for want, damaged := range map[string][]byte{
		"checksum":  bytes.Replace(file, []byte("solar"), []byte("polar"), 1),
		"version":   bytes.Replace(file, []byte(`"version":"1"`), []byte(`"version":"2"`), 1),
		"cut short": file[:len(file)/2],
	} {
		if _, err := Unmarshal(damaged, backend); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestEachHeuristicFitsARuleOfItsOwnKind(t *testing.T) {
	logs := must(new(Reader).Finish(simulated(1, 5000)))
	for name, h := range map[string]heuristic{"present": presentWeather, "variance": recentVariance} {
		for _, examples := range [][]example{logs.training[0], logs.heldOut[0]} {
			for i := range examples {
				clues := h(&examples[i].weather)
				examples[i].trust = float32(math.Tanh(float64(clues[0])/10)) / 2
			}
		}
		own, flat := absoluteError(h.fit(logs.training[0]), logs.heldOut[0]), absoluteError(heuristic(constant).fit(logs.training[0]), logs.heldOut[0])
		if own > flat/20 {
			t.Errorf("%s has an error of %v, and the constant %v", name, own, flat)
		}
	}
}

func simulated(plants, steps int) *sheet.Sheet {
	logs := Simulate(plants, steps, 101)
	return &sheet.Sheet{Header: logs.Header, Rows: slices.Collect(logs.Rows)}
}

func TestExamplesCrossNoGapNoPlantAndNotTheSplit(t *testing.T) {
	s := simulated(2, 50)
	s.Rows[20][4] = ""
	logs := must(new(Reader).Finish(s))
	if got := []int{len(logs.training[0]), len(logs.heldOut[0]), len(logs.training[1]), len(logs.heldOut[1]), logs.Skipped}; !slices.Equal(got, []int{31, 6, 36, 6, 1}) {
		t.Errorf("the counts are %v", got)
	}
	slices.Reverse(s.Rows)
	if !reflect.DeepEqual(logs, must(new(Reader).Finish(s))) {
		t.Error("the order of numbered rows matters")
	}
}

func TestDrainedLogsAreThoseOfTheWholeSheet(t *testing.T) {
	s := simulated(2, 7000)
	// The decimal mark shows only after the first rows.
	for i, row := range s.Rows {
		if i < 5000 {
			copy(row[3:], []string{"1.250", "300", "1"})
		}
	}
	drained := func() (*Logs, error) {
		var text strings.Builder
		var reader Reader
		must(0, s.WriteCSV(&text))
		rest := must(sheet.DrainCSV([]byte(strings.NewReplacer(",", ";", ".", ",").Replace(text.String())), reader.Drain, Columns...))
		if rest.Forgotten == 0 {
			t.Error("nothing was drained")
		}
		return reader.Finish(rest)
	}
	if !reflect.DeepEqual(must(drained()), must(new(Reader).Finish(s))) {
		t.Error("draining changes the logs")
	}
	s.Rows[2][2] = "2"
	if _, err := drained(); err == nil || !strings.Contains(err.Error(), "line 4: step 2 comes twice") {
		t.Errorf("got %v", err)
	}
}

func TestBadLogsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*sheet.Sheet){
		"row 3: trust is 85":        func(s *sheet.Sheet) { s.Rows[2][5] = "85" },
		"row 3: step 2 comes twice": func(s *sheet.Sheet) { s.Rows[2][2] = "2" },
		"too few rows":              func(s *sheet.Sheet) { s.Rows = s.Rows[:20] },
		"no rows":                   func(s *sheet.Sheet) { s.Rows = nil },
	} {
		s := simulated(1, 50)
		change(s)
		if _, err := new(Reader).Finish(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// FuzzLogs wants an error, or examples that can be learned from.
func FuzzLogs(f *testing.F) {
	var text strings.Builder
	must(0, Simulate(1, 30, 1).WriteCSV(&text))
	f.Add(text.String())
	f.Fuzz(func(t *testing.T, text string) {
		s, err := sheet.ParseCSV([]byte(text), Columns...)
		if err != nil {
			return
		}
		logs, err := new(Reader).Finish(s)
		for kind := 0; err == nil && kind < len(logs.Kinds); kind++ {
			predict := heuristic(constant).fit(logs.training[kind])
			if mean := absoluteError(predict, logs.heldOut[kind]) / float64(len(logs.heldOut[kind])); !(mean <= 1) {
				t.Fatalf("trust is off by %v", mean)
			}
		}
	})
}

// FuzzFunction wants an error, or a function that has an answer for each kind.
func FuzzFunction(f *testing.F) {
	backend, small := must(cpu.New(cpu.Options{Threads: 1})), newFunction([]string{"solar"})
	small.stored.Network, small.stored.Normalizer = nn.NewNetwork(backend, nn.Shape{Inputs: inputs, Outputs: 1}), policy.NewNormalizer(inputs)
	f.Add(must(small.Marshal()))
	f.Fuzz(func(_ *testing.T, file []byte) {
		if function, err := Unmarshal(file, backend); err == nil {
			function.Trust(&[History][2]float64{}, make([]float64, function.Kinds()))
		}
	})
}
