package agent

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
)

// rollout holds the steps of all lanes in the order in which they were taken. Its other
// slices have a row for each step.
type rollout struct {
	Steps                       []rolloutStep
	States, NextStates, Actions []float32
	Masks                       []bool
}

type rolloutStep struct {
	Lane int
	// First steps begin an episode, however the lane's last one ended.
	First, Terminated             bool
	Reward, MarginDrop, LogChance float32
}

func (r *rollout) clear() {
	*r = rollout{r.Steps[:0], r.States[:0], r.NextStates[:0], r.Actions[:0], r.Masks[:0]}
}

// learn makes a round of updates from a full rollout.
func (p *PPO) learn() error {
	r, steps := &p.Rollout, len(p.Rollout.Steps)
	// The normaliser moves only here, so that a whole rollout is played by one policy.
	for i := range steps {
		p.actor.Normalizer.Observe(numeric.Row(r.States, steps, i))
		p.order[i] = i
	}
	p.appraise(p.values, r.States)
	p.appraise(p.nextValues, r.NextStates)
	p.estimateAdvantages()

	// From here on, values holds the critic's targets.
	for i, advantage := range p.advantages {
		p.values[i] += advantage
		p.Returns.Observe(p.values[i:][:1])
	}
	for i := range p.values {
		p.Returns.Apply(p.values[i:], p.values[i:])
	}
	standardize(p.advantages)

	for range p.config.Epochs {
		p.Random.Shuffle(steps, func(i, j int) { p.order[i], p.order[j] = p.order[j], p.order[i] })
		for first := 0; first < steps; first += p.config.Batch {
			if err := p.update(p.batch(first)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *PPO) batch(first int) []int { return p.order[first:min(first+p.config.Batch, len(p.order))] }

// stageStates returns the given rows of states, normalised, on the back end.
func (p *PPO) stageStates(states []float32, rows []int) nn.Matrix {
	for i, row := range rows {
		p.actor.Normalizer.Apply(p.inputs.row(i), states[row*p.inputs.Cols:])
	}
	return p.upload(&p.inputs).Slice(0, len(rows))
}

// appraise writes the critic's value of each state. The order must not be shuffled yet.
func (p *PPO) appraise(values, states []float32) {
	for first := 0; first < len(values); first += p.config.Batch {
		rows := p.batch(first)
		p.backend.Download(values[first:][:len(rows)], p.criticTrainer.Forward(p.stageStates(states, rows)))
	}
	spread := float32(math.Sqrt(p.Returns.Squares[0] / max(p.Returns.Count, 1)))
	for i := range values {
		values[i] = p.Returns.Shift[0] + spread*values[i]
	}
}

// estimateAdvantages sums each step's surprise with the fading surprises of the rest of its
// episode (Schulman et al., 2016). An episode that was cut short, by its horizon, a loss or
// the rollout's end, could have gone on, so its last state keeps its value.
func (p *PPO) estimateAdvantages() {
	discount, marginWeight := float32(*p.config.Discount), float32(p.config.MarginWeight)*p.Margins.Scale[0]
	clear(p.carried)
	for i, step := range slices.Backward(p.Rollout.Steps) {
		advantage := step.Reward + marginWeight*step.MarginDrop - p.values[i]
		if !step.Terminated {
			advantage += discount * (p.nextValues[i] + float32(p.config.Lambda)*p.carried[step.Lane])
		}
		if p.advantages[i], p.carried[step.Lane] = advantage, advantage; step.First {
			p.carried[step.Lane] = 0
		}
	}
}

func standardize(values []float32) {
	var mean, variance float64
	for _, value := range values {
		mean += float64(value) / float64(len(values))
	}
	for _, value := range values {
		variance += (float64(value) - mean) * (float64(value) - mean) / float64(len(values))
	}
	for i, value := range values {
		values[i] = float32((float64(value) - mean) / (math.Sqrt(variance) + 1e-8))
	}
}

// update takes one step of Adam in the actor and one in the critic.
func (p *PPO) update(rows []int) error {
	r, steps, count := &p.Rollout, len(p.Rollout.Steps), len(rows)
	inputs, share := p.stageStates(r.States, rows), 1/float64(count)
	p.backend.Copy(p.outputs.Slice(0, count), p.actorTrainer.Forward(inputs))
	p.backend.Copy(p.appraised.Slice(0, count), p.criticTrainer.Forward(inputs))
	p.download(&p.received)

	loss := 0.0
	for i, row := range rows {
		action := numeric.Row(r.Actions, steps, row)
		p.choices.set(p.outputs.row(i), numeric.Row(r.Masks, steps, row))
		gain, slope := clipped(p.choices.logChance(action)-float64(r.Steps[row].LogChance), float64(p.advantages[row]), p.config.Clip)
		entropy := p.choices.gradient(p.gradient.row(i), action, -share*slope, -share*p.config.Entropy)

		miss := float64(p.appraised.host[i] - p.values[row])
		p.valueErrors.host[i] = float32(share * miss)
		loss += share * (miss*miss/2 - gain - p.config.Entropy*entropy)
	}
	p.upload(&p.sent)
	p.actorTrainer.Backward(p.gradient.Slice(0, count))
	p.criticTrainer.Backward(p.valueErrors.Slice(0, count))
	if p.Learned.Updates >= p.CriticsLead {
		p.actorTrainer.Step()
	}
	p.criticTrainer.Step()
	return p.Learned.count(loss)
}

// clipped returns the clipped objective of one step and its slope in the log-likelihood.
func clipped(logRatio, advantage, clip float64) (gain, slope float64) {
	// The cap keeps one sample from the far tail of a narrow distribution from swamping a batch.
	const mostLogRatio = 5
	ratio := math.Exp(min(logRatio, mostLogRatio))
	if held := min(max(ratio, 1-clip), 1+clip) * advantage; held < ratio*advantage {
		return held, 0
	}
	return ratio * advantage, ratio * advantage
}
