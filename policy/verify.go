package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

// Agreement counts how an exported file's actions compare with the policy's.
type Agreement struct {
	States int `json:"observations"`
	Same   int `json:"same"`
	// NearTies are other actions that the policy scores as highly, but for rounding.
	NearTies  int `json:"near_ties"`
	Different int `json:"different"`
}

// ErrDisagrees means that an exported file does not act as the policy does.
var ErrDisagrees = errors.New("the export does not act as the policy does")

const (
	// nearTie is a share of the largest score's size, and sameValue one of a real-valued action's range.
	nearTie, sameValue = 1e-4, 1e-4
	// Rounding can also tip a choice inside a search, or at the edge of a goal's region, and then
	// the final scores differ by more. tipped is the share of states in which that is let pass.
	tipped = 0.01
)

// VerifyONNX evaluates a model in the states, whose numbers must be float32.
func (e *Export) VerifyONNX(ctx context.Context, model *onnx.Model, states []env.State) (Agreement, error) {
	return e.verify(model, states, func(inputs map[string]onnx.Tensor) ([]float64, error) {
		// Small batches keep the evaluator's values in the cache.
		batch := max(256/max(len(e.Policy.Spec().Actions.Names), 64), 1)
		if e.smooth() != nil {
			// A batch searches for as long as the slowest of its states.
			batch = 1
		}
		batches, workers := (len(states)+batch-1)/batch, runtime.GOMAXPROCS(0)
		actions, errs := make([][]float64, batches), make([]error, workers)
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				for i := worker; i < batches; i += workers {
					some := map[string]onnx.Tensor{}
					for name, input := range inputs {
						some[name] = input.Rows(i*batch, min((i+1)*batch, len(states)))
					}
					outputs, err := model.Run(some)
					if errs[worker] = cmp.Or(err, context.Cause(ctx)); errs[worker] != nil {
						return
					}
					for row := range outputs[0].Shape[0] {
						for _, output := range outputs {
							actions[i] = append(actions[i], output.Rows(row, row+1).Data...)
						}
					}
				}
			})
		}
		group.Wait()
		return slices.Concat(actions...), cmp.Or(errs...)
	})
}

// VerifySafetensors reads a safetensors file and plays it in the states.
func (e *Export) VerifySafetensors(file []byte, states []env.State) (Agreement, error) {
	read, err := Unmarshal(file, e.backend)
	if err != nil {
		return Agreement{}, err
	}
	same := countAlike(e.Policy, read, states)
	a := Agreement{States: len(states), Same: same, Different: len(states) - same}
	return a, a.within(0)
}

func countAlike(a, b Policy, states []env.State) (count int) {
	actions, randomA, randomB := env.NewActions(a.Spec(), 2), env.NewRandom(0, "export").Rand, env.NewRandom(0, "export").Rand
	for i := range states {
		a.Act(&states[i], randomA, &actions[0])
		if b.Act(&states[i], randomB, &actions[1]); alike(&a.Spec().Actions, actions[0], actions[1], 0) {
			count++
		}
	}
	return count
}

func alike(actions *env.Actions, a, b env.Action, tolerance float64) bool {
	for i, field := range actions.Box {
		const rounding = 1.0 / (1 << 22)
		if !(math.Abs(a.Vector[i]-b.Vector[i]) <= tolerance*(field.Max-field.Min)+rounding*math.Abs(a.Vector[i])) {
			return false
		}
	}
	return !actions.Finite() || a.Index == b.Index
}

func (a Agreement) within(share float64) error {
	if float64(a.Different) > share*float64(a.States) {
		return fmt.Errorf("%w on %d of %d observations", ErrDisagrees, a.Different, a.States)
	}
	return nil
}

// verify compares the policy with what run computes from the model's inputs: all outputs, state by state.
func (e *Export) verify(model *onnx.Model, states []env.State, run func(map[string]onnx.Tensor) ([]float64, error)) (Agreement, error) {
	a, spec, inputs := Agreement{States: len(states)}, e.Policy.Spec(), map[string]onnx.Tensor{}
	smooth := e.smooth()
	for _, port := range model.Graph.Inputs {
		var values []float64
		if port.Name == inputPlan && smooth != nil {
			values = smooth.examplePlans(states, port.Shape[1])
		} else {
			for i := range states {
				values = e.appendInput(values, port, &states[i], stream(i))
			}
		}
		inputs[port.Name] = onnx.NewTensor(port.Type, values, append([]int{len(states)}, port.Shape[1:]...)...)
	}
	outputs, err := run(inputs)
	width := TraceWidth(&spec.Actions)
	if smooth != nil {
		width += planTrace + smooth.planDepth()*width + firstRounds
	}
	if err != nil || len(outputs) != len(states)*width {
		return a, cmp.Or(err, ErrDisagrees)
	}
	_, noisy := inputs[inputNoise]
	want := env.NewActions(spec, 1)[0]
	for i := range states {
		got, random := env.Action{Index: int(outputs[i*width]), Vector: outputs[i*width:][:len(spec.Actions.Box)]}, stream(i)
		if !noisy {
			random = nil
		}
		if spec.Actions.Finite() && (!spec.Actions.Has(got) || !states[i].Allows(got)) {
			return a, fmt.Errorf("%w: it took an illegal action", ErrDisagrees)
		}
		if smooth != nil {
			smooth.judge(&a, i, &states[i], inputs[inputPlan].Rows(i, i+1).Data, got, outputs[i*width+TraceWidth(&spec.Actions):(i+1)*width])
			continue
		}
		switch scores, choose := e.decide(&states[i], random, &want); {
		case alike(&spec.Actions, want, got, sameValue):
			a.Same++
		case slices.ContainsFunc(nearBest(scores), func(rival int) bool {
			choose(rival, &want)
			return alike(&spec.Actions, want, got, sameValue)
		}):
			a.NearTies++
		default:
			a.Different++
		}
	}
	if futures, ok := e.Policy.(*Futures); e.Kind == kindPlanner || ok && len(futures.regions) > 0 {
		return a, a.within(tipped)
	}
	return a, a.within(0)
}
