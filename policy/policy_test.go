package policy_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	backend  = must(cpu.New(cpu.Options{Threads: 1}))
	corridor = must(envtest.Corridor(1)).Spec()
)

func predictor(head policy.Head, outputs int, seed int64) *policy.Predictor {
	p := policy.NewPredictor(backend, corridor, policy.Layout{Head: head, Hidden: []int{5}, Outputs: outputs})
	p.Network.Randomize(env.NewRandom(seed, "test").Rand)
	p.Normalizer.Observe([]float32{1})
	p.Normalizer.Observe([]float32{4})
	return p
}

func futures(head policy.Head, seed int64) *policy.Futures {
	outlook := must(policy.NewOutlook(corridor, []int{1, 2}, nil))
	return policy.NewFutures(predictor(head, outlook.Size(), seed), outlook)
}

func TestEveryPolicyKeepsToTheMask(t *testing.T) {
	state, random := &env.NewStates(corridor, 1)[0], env.NewRandom(1, "test").Rand
	for seed := range int64(20) {
		for _, p := range []policy.Policy{
			policy.NewRandom(corridor), policy.NewTable(corridor, 10, nil),
			policy.Values{Predictor: predictor(policy.PerAction, 1, seed)}, policy.Values{Predictor: predictor(policy.Features, 1, seed)},
			futures(policy.PerAction, seed), futures(policy.Features, seed),
			actor(seed), sequence(corridor), sequence(corridor, float32(seed%3)),
		} {
			for bits := 1; bits < 8; bits++ {
				state.Mask = []bool{bits&1 > 0, bits&2 > 0, bits&4 > 0}
				var action env.Action
				if p.Act(state, random, &action); !state.Allows(action) {
					t.Fatalf("%T took action %d under mask %v", p, action.Index, state.Mask)
				}
			}
		}
	}
}

func TestNormalizer(t *testing.T) {
	normalizer := policy.NewNormalizer(2)
	normalizer.Observe([]float32{1000, 7})
	normalizer.Observe([]float32{1004, 7})
	for value, want := range map[float32]float32{1006: 2, 0: -10} {
		got := []float32{value, 99}
		if normalizer.Apply(got, got); !slices.Equal(got, []float32{want, 0}) {
			t.Errorf("%v became %v, want %v and, for the constant field, 0", value, got, want)
		}
	}
}

func TestPythonComputesTheSameFromTheFile(t *testing.T) {
	values, path := policy.Values{Predictor: predictor(policy.PerAction, 1, 1)}, filepath.Join(t.TempDir(), "p.safetensors")
	if err := os.WriteFile(path, must(policy.Marshal(values)), 0o666); err != nil {
		t.Fatal(err)
	}
	var theirs []float32
	if err := json.Unmarshal(peertest.RunPython(t, "testdata/forward.py", path, "[3]"), &theirs); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(theirs, values.Of(&env.State{Observation: []float64{3}}), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	file := must(policy.Marshal(futures(policy.Features, 1)))
	for length := range file {
		if _, err := policy.Unmarshal(file[:length], backend); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", length, len(file))
		}
	}
	replace := func(old, with string) []byte { return bytes.Replace(file, []byte(old), []byte(with), 1) }
	for want, spoilt := range map[string][]byte{
		"use a newer Gauntlet":     replace(`"version":"1"`, `"version":"2"`),
		"not a Gauntlet policy":    replace("gauntlet-policy", "someone-s-model"),
		"do not match their check": append(slices.Clone(file[:len(file)-1]), 0x55),
		"do not match its descrip": replace("[5],", "[6],"),
	} {
		if _, err := policy.Unmarshal(spoilt, backend); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWeightsThatAreNotFiniteAreNeverWritten(t *testing.T) {
	p := predictor(policy.PerAction, 1, 1)
	parameters := p.Network.Parameters()
	parameters[3] = float32(math.NaN())
	_ = p.Network.SetParameters(parameters)
	if _, err := policy.Marshal(policy.Values{Predictor: p}); !errors.Is(err, policy.ErrNotFinite) {
		t.Errorf("got %v", err)
	}
}

func TestBadGoals(t *testing.T) {
	inside := func(bounds ...string) map[string][]string { return map[string][]string{"gap": bounds} }
	for want, term := range map[string]policy.Term{
		`goal.0.measurement: "gpa" is not predicted; did you mean "gap"`: {Measurement: "gpa", Weight: 1},
		"goal.0.failure":       {Failure: "gap", Weight: 1},
		"goal.0.weight":        {Failure: "fall"},
		"goal.0.slack":         {Failure: "fall", Slack: 1, Weight: 1},
		"exactly one of":       {Failure: "fall", Measurement: "gap", Weight: 1},
		"needs two bounds":     {Inside: inside("1"), Weight: 1},
		"above the high one":   {Inside: inside("2", "1"), Weight: 1},
		`did you mean "cell"?`: {Inside: inside("0", "cel"), Weight: 1},
	} {
		if err := futures(policy.PerAction, 1).SetGoal(policy.Goal{term}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	table := policy.NewTable(corridor, 10, nil)
	table.Rows["cell"] = []policy.Entry{{Action: 1, Value: 2}}
	for _, p := range []policy.Policy{table, actor(1), sequence(corridor, 1, 2), futures(policy.Features, 1), policy.Values{Predictor: predictor(policy.PerAction, 1, 1)}} {
		f.Add(must(policy.Marshal(p)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := policy.Unmarshal(file, backend)
		if err != nil {
			return
		}
		action := env.NewActions(p.Spec(), 1)[0]
		if p.Act(&env.NewStates(p.Spec(), 1)[0], env.NewRandom(1, "test").Rand, &action); !p.Spec().Actions.Has(action) {
			t.Errorf("took %v", action)
		}
	})
}
