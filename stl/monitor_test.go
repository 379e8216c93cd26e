package stl

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// monitorOf watches samples of x and y.
func monitorOf(t testing.TB, text string) *Monitor {
	t.Helper()
	formula, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var columns []int
	for _, s := range formula.Signals {
		columns = append(columns, strings.Index("xy", s.Name))
	}
	return formula.NewMonitor(2, columns)
}

func feed(t testing.TB, m *Monitor, samples []float64, ended bool) float64 {
	t.Helper()
	if err := m.Add(samples, ended); err != nil {
		t.Fatal(err)
	}
	return m.Robustness()
}

func agrees(got float64, want estimate) bool {
	return (got == want.high || got == Barely && want.high == 0) && (got <= 0) == want.fails
}

func TestOfflineAgreesWithTheDefinitions(t *testing.T) {
	random, violated, ties := rand.New(rand.NewPCG(1, 1)), 0, 0
	for range 5000 {
		formula := randomFormula(random, 3, 6)
		trace, flat := randomTrace(random, 1+random.IntN(20))
		got, want := feed(t, monitorOf(t, formula.text), flat, true), formula.at(trace, 0, true)
		if !agrees(got, want) {
			t.Fatalf("%s on %v is %v, want %+v", formula.text, trace, got, want)
		}
		if want.fails {
			violated++
		}
		if want.high == 0 {
			ties++
		}
	}
	if violated < 1000 || ties < 200 {
		t.Errorf("only %d violations and %d ties were tried", violated, ties)
	}
}

// Each batch goes to a fresh monitor that has only a snapshot of the last, and to one that runs through.
func TestOnlineAgreesWithTheDefinitionsAfterEveryBatch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		formula := randomFormula(random, 3, 6)
		trace, flat := randomTrace(random, 1+random.IntN(20))
		through, restored, last := monitorOf(t, formula.text), monitorOf(t, formula.text), math.Inf(1)
		for done := 0; done < len(trace); {
			next := min(done+1+random.IntN(3), len(trace))
			samples, ended := flat[3*done:3*next], next == len(trace)
			snapshot := restored.AppendSnapshot(nil)
			restored = monitorOf(t, formula.text)
			if rest, err := restored.Restore(snapshot); err != nil || len(rest) > 0 {
				t.Fatal(rest, err)
			}
			got, want := feed(t, through, samples, ended), formula.at(trace[:next], 0, ended)
			if again := feed(t, restored, samples, ended); !agrees(got, want) || again != got || got > last {
				t.Fatalf("%s on %v is %v after %v, and %v when restored; want %+v", formula.text, trace[:next], got, last, again, want)
			}
			done, last = next, got
		}
	}
}

func TestWideWindowsStaySoundAndEndExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		formula := randomFormula(random, 2, 300)
		trace, flat := randomTrace(random, 300)
		monitor, want := monitorOf(t, formula.text), formula.at(trace, 0, true)
		for i := range trace {
			ended := i == len(trace)-1
			if got := feed(t, monitor, flat[3*i:3*i+3], ended); got < want.high || got <= 0 && !want.fails || ended && !agrees(got, want) {
				t.Fatalf("%s is %v at sample %d, and ends as %+v", formula.text, got, i, want)
			}
		}
	}
}

// A judgement goes over all that its clause keeps, so this counts the work without a clock.
func TestWorkIsLinearHoweverWideTheWindows(t *testing.T) {
	const length = 20_000
	for _, text := range []string{"G (x > 0 -> F y > 0)", "G F[0,10000] x > 0", "G x > -1"} {
		monitor, work := monitorOf(t, text), 0
		for i := range length {
			c := monitor.clauses[0]
			if c.Wait <= 0 {
				work += len(c.times) + 1
			}
			feed(t, monitor, []float64{float64(i), 1, 1}, false)
		}
		if work > (patience+2)*length {
			t.Errorf("%s went over %d samples", text, work)
		}
	}
}

func TestTimesMustRiseButASampleMayRepeat(t *testing.T) {
	monitor := monitorOf(t, "F[0,1] x > 5")
	feed(t, monitor, []float64{0, 1, 0, 0.5, 2, 0}, false)
	if got := feed(t, monitor, []float64{0.5, 2, 9, 1, 3, 0}, false); got != -2 {
		t.Errorf("the robustness is %v", got)
	}
	for _, bad := range [][]float64{{1, 4, 0}, {0.5, 3, 0}, {math.NaN(), 3, 0}} {
		if err := monitor.Add(bad, false); err == nil {
			t.Errorf("%v was taken", bad)
		}
	}
}

func TestADamagedSnapshotIsRefused(t *testing.T) {
	monitor := monitorOf(t, "G F[0,5] x > 0")
	feed(t, monitor, []float64{0, 1, 1, 1, 2, 2}, false)
	snapshot := monitor.AppendSnapshot(nil)
	for size := range snapshot {
		if _, err := monitor.Restore(snapshot[:size]); err == nil {
			t.Fatalf("%d of %d bytes were enough", size, len(snapshot))
		}
	}
}

func TestTheCeilingBoundsEveryFiniteRobustness(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 2000 {
		text := randomFormula(random, 2, 4).text
		formula, _ := Parse(text)
		_, flat := randomTrace(random, 12)
		ceiling := formula.Ceiling([]Range{{-4, 4}, {-4, 4}})
		if got := feed(t, monitorOf(t, text), flat, true); math.IsInf(ceiling, 0) || got > max(ceiling, Barely) && !math.IsInf(got, 1) {
			t.Fatalf("%s is %v, under a ceiling of %v", text, got, ceiling)
		}
	}
}

func BenchmarkMonitor(b *testing.B) {
	for _, c := range []struct {
		name, text    string
		length, batch int
	}{
		{"always", "G[0,100] x-y <= 40", 10_000, 500},
		{"nested", "G[0,65] F[0,30] G[0,5] x-y >= 8", 10_000, 500},
		{"nested", "G[0,65] F[0,30] G[0,5] x-y >= 8", 10_000, 1},
		{"unbounded", "G (x > 0 -> y > -2 U x < 0)", 10_000, 1},
		{"unbounded", "G (x > 0 -> y > -2 U x < 0)", 1_000_000, 1},
	} {
		b.Run(fmt.Sprintf("%s/%d_by_%d", c.name, c.length, c.batch), func(b *testing.B) {
			var flat []float64
			for i := range c.length {
				flat = append(flat, float64(i)/100, 20*math.Sin(float64(i)/300), math.Cos(float64(i)/70))
			}
			monitor := monitorOf(b, c.text)
			for b.Loop() {
				monitor.Reset()
				for i := 0; i < c.length; i += c.batch {
					_ = monitor.Add(flat[3*i:3*(i+c.batch)], i+c.batch == c.length)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.length), "ns/sample")
		})
	}
}
