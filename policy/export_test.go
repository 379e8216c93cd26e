package policy

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func exportSpec(actions env.Actions) *env.Spec {
	return &env.Spec{
		Name: "toy", Observation: []env.Field{{Name: "x", Min: -3, Max: 3.1}, env.Unbounded("y")}, Horizon: 6, Actions: actions,
		Measurements: []env.Field{env.Unbounded("speed"), env.Unbounded("gap")}, Margin: "gap",
		Failures: []env.FailureKind{{Name: "fall", Risk: 1}, {Name: "crash", Risk: 2}},
	}
}

func finiteActions(count int) env.Actions {
	return env.Actions{
		Names:         tabulate(count, func(i int) string { return fmt.Sprint("a", i) }),
		Features:      tabulate(count, func(i int) []float64 { return []float64{float64(i % 11), float64(i / 3)} }),
		Probabilities: tabulate(count, func(i int) float64 { return float64(i % 3) }),
	}
}

// exportStates mixes whole, small and far-out values, and masks of every density.
func exportStates(spec *env.Spec, count int) []env.State {
	states, random := env.NewStates(spec, count), env.NewRandom(1, "states").Rand
	for i := range states {
		s, density := &states[i], random.Float64()*1.5
		for _, values := range [][]float64{s.Observation, s.Measurements} {
			for j := range values {
				if values[j] = float64(float32(random.NormFloat64() * []float64{2, 2, 0.01, 30}[random.IntN(4)])); random.IntN(3) == 0 {
					values[j] = math.Round(values[j])
				}
			}
		}
		for j := range s.Probabilities {
			s.Probabilities[j] = float64(random.IntN(4)) / 4
		}
		for j := range s.Mask {
			s.Mask[j] = random.Float64() < density || j == i%len(s.Mask)
		}
		s.Elapsed = random.IntN(7)
	}
	return states
}

// everyPolicy has each kind with each sort of actions, and random weights.
func everyPolicy() map[string]Policy {
	backend, random, all := sure(cpu.New(cpu.Options{Threads: 1})), env.NewRandom(1, "policies").Rand, map[string]Policy{}
	fill := func(network *nn.Network, normalizer *Normalizer) {
		parameters := tabulate(network.Shape().Size(), func(int) float32 { return float32(random.NormFloat64() / 2) })
		_ = network.SetParameters(parameters)
		for range 5 {
			normalizer.Observe(tabulate(len(normalizer.Shift), func(int) float32 { return 6*random.Float32() - 2 }))
		}
	}
	markov := finiteActions(5)
	markov.Markov = true
	for sort, actions := range map[string]env.Actions{
		"finite": finiteActions(7), "markov": markov, "many": finiteActions(140),
		"real": {Box: []env.Field{{Name: "push", Min: -0.1, Max: 0.3}, {Name: "turn", Min: 5, Max: 90}}},
	} {
		spec, head := exportSpec(actions), map[bool]Head{true: PerAction, false: Features}[sort == "finite"]
		random = env.NewRandom(1, sort).Rand
		predictor := func(layout Layout) *Predictor {
			layout.Hidden, layout.Samples = []int{8, 6}, 9
			p := NewPredictor(backend, spec, layout)
			fill(p.Network, p.Normalizer)
			return p
		}
		planner := func(margin int, moves ...[]float32) *Planner {
			p := NewPlanner(NewWorld(backend, spec, Dynamics{
				Hidden: []int{8}, Margin: margin, Moves: moves, Units: []float32{1, 0.5, 0.7}, Low: []float32{-3, -9, -2}, High: []float32{3, 9, 8},
				Brink: -1, Blur: 0.8, Floor: -3, Unannounced: []bool{false, true},
			}))
			fill(p.Network, p.Normalizer)
			p.Aim = Aim{Worth: []float32{1, 0.4}, Price: 0.002}
			return p
		}
		outlook := sure(NewOutlook(spec, []int{1, 2}, nil))
		futures := NewFutures(predictor(Layout{Head: head, Measured: true, Outputs: outlook.Size()}), outlook)
		all["nominal/"+sort], all["futures/"+sort] = NewNominal(spec), futures
		if sort != "many" {
			sure(0, futures.SetGoal(Goal{
				{Failure: "fall", Weight: 2}, {Measurement: "gap", Weight: -1}, {Cost: true, Weight: -0.05},
				{Inside: map[string][]string{"gap": {"x", "3"}, "speed": {"-2", "2"}}, Slack: 0.2, Weight: 1.5},
			}))
		}
		if sort == "markov" {
			continue
		}
		// A short horizon keeps the test quick. With many actions the search runs out of rows first.
		if sort != "many" {
			spec.Horizon = 4
		}
		all["stepwise planner/"+sort] = planner(1, []float32{1, 0}, []float32{-1, 0}, []float32{0, 0.5}, []float32{0, 0.501})
		all["smooth planner/"+sort] = planner(map[string]int{"finite": -1, "real": 1}[sort])
		if sort == "many" {
			continue
		}
		table, sequence, action := NewTable(spec, 7, []float64{0, 6, 0.3, 90, -0.1, 20}), NewSequence(spec), env.NewActions(spec, 1)[0]
		for _, state := range exportStates(spec, 300) {
			for _, index := range random.Perm(len(table.values))[:1+random.IntN(3)] {
				key := string(table.Cell(&state))
				row := slices.DeleteFunc(table.Rows[key], func(e Entry) bool { return int(e.Action) == index })
				table.Rows[key] = append(row, Entry{int32(index), random.Float32() - 0.3})
			}
			if actions.Sample(state.Mask, random, &action); len(sequence.Trace) < 5 {
				sequence.Trace = AppendAction(sequence.Trace, &actions, action)
			}
		}
		maps.Copy(all, map[string]Policy{
			"random/" + sort: NewRandom(spec), "table/" + sort: table, "empty table/" + sort: NewTable(spec, 7, table.Menu),
			"sequence/" + sort: sequence, "empty sequence/" + sort: NewSequence(spec), "actor/" + sort: newActor(predictor(ActorLayout(nil))),
			"values/" + sort: Values{predictor(Layout{Head: head, Dueling: head == PerAction, Outputs: 1})},
		})
	}
	return all
}

func exportOf(p Policy) *Export {
	backend := sure(cpu.New(cpu.Options{Threads: 1}))
	return NewExport(sure(Unmarshal(sure(Marshal(p)), backend)), backend)
}

func modelOf(e *Export) *onnx.Model { return sure(onnx.Unmarshal(sure(e.ONNX("test")))) }

func TestEveryExportVerifies(t *testing.T) {
	for name, p := range everyPolicy() {
		count := 12
		if strings.Contains(name, "planner") {
			count = 4
		}
		if testing.Short() && !strings.HasSuffix(name, "/finite") {
			continue
		}
		states := exportStates(p.Spec(), count)
		e := exportOf(p)
		if a, err := e.VerifyONNX(t.Context(), modelOf(e), states); err != nil || a.Same < count-1 {
			t.Errorf("%s as ONNX: %+v, %v", name, a, err)
		}
		if a, err := e.VerifySafetensors(sure(e.Safetensors()), states); err != nil || a.Same != count {
			t.Errorf("%s as safetensors: %+v, %v", name, a, err)
		}
	}
}

func TestAnExportOfOtherWeightsIsRejected(t *testing.T) {
	all := everyPolicy()
	states := exportStates(all["values/finite"].Spec(), 20)
	other := exportOf(all["actor/finite"])
	for _, name := range []string{"values/finite", "table/finite", "stepwise planner/finite", "smooth planner/finite"} {
		e := exportOf(all[name])
		_, asONNX := e.VerifyONNX(t.Context(), modelOf(other), states)
		_, asSafetensors := e.VerifySafetensors(sure(other.Safetensors()), states)
		if !errors.Is(asONNX, ErrDisagrees) || !errors.Is(asSafetensors, ErrDisagrees) {
			t.Errorf("%s: got %v and %v", name, asONNX, asSafetensors)
		}
	}
}

var observations = flag.Int("observations", 300, "how many each policy is run on in onnxruntime")

func TestOnnxruntimePicksTheSameActions(t *testing.T) {
	peer := exec.CommandContext(t.Context(), peertest.Python(t), "testdata/run_onnx.py")
	peer.Stderr = os.Stderr
	requests, replies := sure(peer.StdinPipe()), json.NewDecoder(sure(peer.StdoutPipe()))
	sure(0, peer.Start())
	defer func() { _, _ = requests.Close(), peer.Wait() }()
	all := everyPolicy()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			// Plans are dear, so a planner's further sorts of actions get fewer.
			count := *observations
			if strings.Contains(name, "planner") && !strings.HasSuffix(name, "/finite") {
				count = max(count/20, 50)
			}
			states, dir := exportStates(all[name].Spec(), count), t.TempDir()
			e := exportOf(all[name])
			file := sure(e.ONNX("test"))
			sure(0, os.WriteFile(filepath.Join(dir, "model.onnx"), file, 0o666))
			a, err := e.verify(sure(onnx.Unmarshal(file)), states, func(inputs map[string]onnx.Tensor) (actions []float64, err error) {
				for name, input := range inputs {
					sure(0, os.WriteFile(filepath.Join(dir, name+".pb"), input.Marshal(), 0o666))
				}
				sure(fmt.Fprintln(requests, dir))
				err = replies.Decode(&actions)
				return actions, err
			})
			if t.Logf("%+v", a); err != nil || a.NearTies > count/50 || a.Different > count/500 {
				t.Errorf("too many differ: %v", err)
			}
		})
	}
}

func TestPythonActsFromASafetensorsExport(t *testing.T) {
	all, dir := everyPolicy(), t.TempDir()
	futures := all["futures/many"]
	states := exportStates(futures.Spec(), 20)
	args := []string{string(sure(json.Marshal(states)))}
	for i, p := range append([]Policy{futures}, slices.Collect(maps.Values(all))...) {
		args = append(args, filepath.Join(dir, fmt.Sprint(i, ".safetensors")))
		sure(0, os.WriteFile(args[i+1], sure(NewExport(p, nil).Safetensors()), 0o666))
	}
	var theirs []int
	sure(0, json.Unmarshal(peertest.RunPython(t, "testdata/act_from_safetensors.py", args...), &theirs))
	for i := range states {
		var ours env.Action
		if futures.Act(&states[i], nil, &ours); ours.Index != theirs[i] {
			t.Errorf("state %d: Go takes %d and Python %d", i, ours.Index, theirs[i])
		}
	}
}
