package policy

import (
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

// stream gives the graph's noise and the policy's choice in one state the same draws. They
// have the precision of a float32.
func stream(state int) *rand.Rand { return rand.New(coarse{env.NewRandom(int64(state), "export")}) }

// coarse keeps the bits from which Float32 is made, and the leading ones of Float64.
type coarse struct{ rand.Source }

func (c coarse) Uint64() uint64 { return c.Source.Uint64() &^ (1<<29 - 1) }

func nearBest(scores []float32) (positions []int) {
	if len(scores) == 0 {
		return nil
	}
	highest := slices.Max(scores)
	slack := nearTie * max(highest, -slices.Min(scores))
	for i, score := range scores {
		if highest-score <= slack {
			positions = append(positions, i)
		}
	}
	return positions
}

func (e *Export) appendInput(values []float64, port onnx.Port, state *env.State, random *rand.Rand) []float64 {
	switch port.Name {
	case inputObservation:
		return append(values, state.Observation...)
	case inputMeasurements:
		return append(values, state.Measurements...)
	case inputProbabilities:
		return append(values, state.Probabilities...)
	case inputStep:
		return append(values, float64(state.Elapsed))
	case inputMask:
		for _, legal := range state.Mask {
			if values = append(values, 0); legal {
				values[len(values)-1] = 1
			}
		}
		return values
	}
	if len(port.Shape) == 3 {
		return append(values, tabulate(port.Shape[1]*port.Shape[2], func(int) float64 { return float64(random.Float32()) })...)
	}
	if planner, ok := e.Policy.(*Planner); ok && planner.Stepwise() {
		// This noise ranks the actions as the planner's own draw does.
		planner.Actions.Draw(state.Mask, plannerRows, random)
		noise := make([]float64, len(state.Mask))
		for rank, index := range planner.Actions.indices {
			noise[index] = 1 / float64(rank+2)
		}
		return append(values, noise...)
	}
	return append(values, tabulate(port.Shape[1], func(int) float64 { return random.Float64() })...)
}

// decide writes the policy's action. If that came of rounded scores, it also returns those and
// a way to write the action of each.
func (e *Export) decide(state *env.State, random *rand.Rand, action *env.Action) ([]float32, func(int, *env.Action)) {
	actions := e.Policy.Spec().Actions
	if sequence, ok := e.Policy.(*Sequence); e.Kind == kindRandom || e.Kind == kindNominal || ok && len(sequence.Trace) == 0 {
		// A uniform choice takes any number of draws. One by equal weights has the same law, and takes one.
		weighed := false
		for i, weight := range actions.Likelihoods(state) {
			weighed = weighed || e.Kind == kindNominal && weight > 0 && state.Mask[i]
		}
		if !weighed {
			actions.Markov, actions.Probabilities = false, slices.Repeat([]float64{1}, len(actions.Names))
		}
		actions.SampleNominal(state, random, action)
		return nil, nil
	}
	if values, ok := e.Policy.(Values); ok {
		scores := values.predict(state, random)
		values.choose(scores, state, random, action)
		return values.legal(scores, state)
	}
	e.Policy.Act(state, random, action)
	switch p := e.Policy.(type) {
	case *Futures:
		return p.legal(p.scores, state)
	case *Actor:
		return p.legal(p.logits, state)
	case *Planner:
		g, last := p.search.(*graph), p.stepsLeft(state, graphDepth) == 1
		return tabulate(g.nodes[0].end, func(i int) float32 { return g.value(&g.nodes[0], &g.options[i], last) }), g.Actions.Choose
	}
	return nil, nil
}

// legal keeps the scores of the legal actions among those that predict last considered.
func (p *Predictor) legal(scores []float32, state *env.State) (kept []float32, choose func(int, *env.Action)) {
	if p.Head == Features {
		return scores[:p.candidates.Len()], p.candidates.Choose
	}
	var indices []int
	for index, legal := range state.Mask {
		if legal {
			kept, indices = append(kept, scores[index]), append(indices, index)
		}
	}
	return kept, func(position int, action *env.Action) { action.Index = indices[position] }
}
