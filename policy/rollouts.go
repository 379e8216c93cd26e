package policy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// rollouts plans in a smooth world. It imagines a batch of traces, each a mutant of the best
// so far, and keeps the best of those: model-predictive control with a fuzzer for its optimiser.
type rollouts struct {
	*Planner
	mutator *Mutator
	dreams  []dream
	// points and features have a row for each dream.
	points, features []float32
	drawn            env.Action
	// shadow is set only while an export is verified.
	shadow *shadow
}

// dream is one imagined course of an episode.
type dream struct {
	trace, gains []float32
	// going is the chance that the episode has not ended.
	going, value float32
}

const (
	rolloutDepth, rolloutCount = 48, 32
	// rolloutRows is about how many rows planning puts through the network for each real step.
	rolloutRows = 600
	// firstRounds is how often a plan made from nothing is refined.
	firstRounds = 6
	// One dream in freshEvery owes nothing to the plan.
	freshEvery = 4
	// patience is what a failure one step later is worth.
	patience = 0.99
	// Errors add up along a dream, and heavy tails keep a far-off brink in sight.
	drift, tail = 0.02, 4
	// The network knows nothing of what lies this far outside the range seen.
	beyond = 0.2
)

func newRollouts(p *Planner) *rollouts {
	return &rollouts{
		Planner: p, mutator: NewMutator(&p.spec.Actions), dreams: make([]dream, rolloutCount), drawn: env.NewActions(p.spec, 1)[0],
		points: make([]float32, rolloutCount*p.PointSize()), features: make([]float32, rolloutCount*p.Actions.Width),
	}
}

func (r *rollouts) plan(aim *Aim, state *env.State, memo *Memo, random *rand.Rand, action *env.Action) Prospect {
	actions := &r.spec.Actions
	if len(memo.Gains) == 0 {
		r.refine(aim, state, memo, random)
	}
	// The memo's trace starts at the present step.
	now := env.State{Mask: state.Mask}
	Follow(memo.Trace, actions, &now, action)
	prospect := Prospect{Gain: memo.Gains[0]}
	memo.Trace, memo.Gains = slices.Delete(memo.Trace, 0, TraceWidth(actions)), slices.Delete(memo.Gains, 0, 1)
	return prospect
}

func (r *rollouts) refine(aim *Aim, state *env.State, memo *Memo, random *rand.Rand) {
	steps, width := r.stepsLeft(state, rolloutDepth), TraceWidth(&r.spec.Actions)
	rows := steps * rolloutCount
	rounds := min(max(rolloutRows/rows, 1), firstRounds)
	if len(memo.Trace) == 0 {
		rounds = firstRounds
	}
	for range rounds {
		for i := range r.dreams {
			var draws dice = generator{random}
			if r.shadow != nil {
				draws = r.shadow.dice(i)
			}
			// The first dream is the plan as it stands.
			trace := r.dreams[i].trace[:0]
			if i%freshEvery != freshEvery-1 {
				trace = append(trace, memo.Trace...)
			}
			if i > 0 {
				trace = r.mutator.mutate(trace, state.Mask, draws)
			}
			for tempo := span(steps, draws); len(trace) < steps*width; {
				trace = r.mutator.extend(trace, tempo, state.Mask, draws)
			}
			r.dreams[i].trace = trace[:steps*width]
		}
		best := r.imagine(aim, state, steps)
		memo.Trace = append(memo.Trace[:0], best.trace...)
		memo.Gains = append(memo.Gains[:0], best.gains[:min(max(rows/rolloutRows, 1), steps)]...)
	}
}

// imagine plays out all dreams side by side and returns the best.
func (r *rollouts) imagine(aim *Aim, state *env.State, steps int) *dream {
	size, now := r.PointSize(), env.State{Mask: state.Mask}
	for i := range r.dreams {
		d := &r.dreams[i]
		d.gains, d.going, d.value = d.gains[:0], 1, 0
		r.Locate(r.points[i*size:][:size], state)
	}
	for ; now.Elapsed < steps; now.Elapsed++ {
		for i := range r.dreams {
			d := &r.dreams[i]
			Follow(d.trace, &r.spec.Actions, &now, &r.drawn)
			r.Actions.Encode(r.features[i*r.Actions.Width:], r.drawn)
			d.value -= d.going * r.fee(aim, r.drawn)
		}
		outputs := r.foresee(r.points, r.setActions(r.features))
		for i, width := 0, len(outputs)/len(r.dreams); i < len(r.dreams); i++ {
			r.advance(aim, &r.dreams[i], r.points[i*size:][:size], outputs[i*width:][:width])
		}
	}
	best := 0
	for i := range r.dreams {
		if r.dreams[i].value > r.dreams[best].value {
			best = i
		}
	}
	if r.shadow != nil {
		best = r.shadow.choose(r.dreams, best)
	}
	return &r.dreams[best]
}

// advance moves a dream on by one step.
func (r *rollouts) advance(aim *Aim, d *dream, point, outputs []float32) {
	last, changes := len(point)-1, outputs[r.OutputChanges():]
	blur := r.Blur + drift*r.Units[last]*float32(len(d.gains)+1)
	height := float64((point[last] + changes[last]*r.Units[last] - r.Brink) / blur)
	brink := float32(-math.Copysign(tail*math.Log1p(math.Abs(height)/tail), height))

	var gain float32
	for kind, worth := range aim.Worth {
		hazard := r.hazard(kind, outputs, brink)
		// Looking up novelty is slow, so a step that adds little makes do with a low guess.
		const unlikely, little, guess = 1e-3, 0.02, 0.1
		if hazard > unlikely && d.going*hazard > little*d.value {
			worth = aim.worth(kind, point[:last])
		} else if aim.Novelty != nil {
			worth *= guess
		}
		gain += hazard * worth
	}
	d.gains, d.value = append(d.gains, gain), d.value+d.going*gain
	d.going *= r.going(outputs) * (1 - r.over(float32(-height))) * patience
	// Subnormal numbers are slow to compute with.
	if d.going < 1e-9 {
		d.going = 0
	}

	for i, change := range changes {
		slack := beyond * (r.High[i] - r.Low[i])
		point[i] = min(max(point[i]+change*r.Units[i], r.Low[i]-slack), r.High[i]+slack)
	}
}
