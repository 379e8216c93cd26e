package agent

import (
	"cmp"
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// hunter is the player for millions of steps, at microseconds each. A small [PPO] learns to
// bring the margin down, and [odds] learn where that ends in failure, so that episodes
// which promise less than a fresh start are given up.
type hunter struct {
	objective *Objective
	actor     *PPO
	odds      *odds
	hunterState
}

type hunterState struct {
	Random *env.Random
	Hunts  []hunt
	// Record counts abandoned episodes as misses, so a frozen policy should do no worse.
	Record record
	// Near is a margin that few episodes get below without failing, or 0 before the first has ended.
	Near float64
	// Rate is the worth that a step has lately brought.
	Rate                   float64
	Steps, Finished, Found int64
}

// hunt is a lane's episode.
type hunt struct {
	Lowest float64
	// A Pardoned episode is played to its end whatever its odds, which keeps those true.
	Begun, Pardoned, Failed bool
}

func newHunter(setup Setup) (*hunter, error) {
	const mostSteps, mostFloats = 1024, 1 << 22
	config := DefaultPPOConfig()
	config.Rollout = max(min(mostSteps, mostFloats/(len(setup.Spec.Observation)+len(setup.Spec.Actions.Names))), 16)
	// With so many steps the critic is good enough to be trusted over noisy returns.
	config.Batch, config.MarginWeight, config.Lambda = 128, 0, 0.4
	actor, err := NewPPO(config, setup)
	return &hunter{
		objective: setup.Objective, actor: actor, odds: newOdds(setup),
		hunterState: hunterState{Random: env.NewRandom(setup.Seed, "hunter"), Hunts: make([]hunt, setup.Lanes)},
	}, err
}

// direct reports whether to abandon the episode.
func (h *hunter) direct(lane int, state *env.State) (hopeless bool) {
	const (
		// The odds mean little until this many episodes have ended.
		warmup = 100
		// An episode is asked at every step, so one low estimate must not end it.
		patience = 0.3
		// About this share of the steps goes to starts that seem to have no chance.
		doubt = 0.05
	)
	hunt := &h.Hunts[lane]
	if !hunt.Begun {
		hunt.Begun, hunt.Lowest = true, h.margin(state)
	}
	if hunt.Pardoned || h.Finished < warmup {
		return false
	}
	ahead := h.odds.of(state)
	// Abandoning costs a step too.
	going := h.Rate * (ahead.Steps - 1)
	if state.Elapsed > 0 {
		hopeless = ahead.Worth < patience*going
	} else if ahead.Worth < going {
		hunt.Pardoned = h.Random.Float64() < max(ahead.Worth*ahead.Worth/(going*going), doubt/ahead.Steps)
		hopeless = !hunt.Pardoned
	}
	if hopeless {
		h.odds.settle(lane, ahead)
		h.earn(0)
	}
	return hopeless
}

func (h *hunter) margin(state *env.State) float64 {
	if h.objective.Margin < 0 {
		return 0
	}
	return max(state.Measurements[h.objective.Margin], 0)
}

func (h *hunter) earn(worth float64) {
	const lately = 20_000
	h.Steps++
	h.Rate += (worth - h.Rate) / float64(min(h.Steps, lately))
}

func (h *hunter) observe(step *Step) error {
	hunt, to := &h.Hunts[step.Lane], step.To
	if to.End == env.Lost {
		hunt.Begun = false
		h.odds.drop(step.Lane)
		return nil
	}
	gain := h.objective.Gain(step, h.objective.NoveltyOr(0))
	if gain > 0 {
		hunt.Failed, h.Found = true, h.Found+1
	}
	// Halving the lowest margin pays the same at any size, so the last of it gets most care.
	lowest, closer := min(hunt.Lowest, h.margin(to)), 0.0
	if h.Near > 0 && lowest < hunt.Lowest {
		closer = math.Log((hunt.Lowest + h.Near) / (lowest + h.Near))
	}
	hunt.Lowest = lowest

	h.odds.remember(step, max(gain, h.nearness(h.margin(to))))
	if to.End != env.Running {
		h.finish(hunt)
		h.odds.settle(step.Lane, prospect{})
		if !hunt.Failed {
			gain = h.nearness(lowest)
		}
	}
	h.earn(gain)
	reward := h.objective.Reward(step) + closer
	h.calm()
	return cmp.Or(h.actor.record(step, reward), h.odds.learn())
}

// calm makes the actor's updates fewer and finer as they add up.
func (h *hunter) calm() {
	const youth, epochs, entropy, rate = 10_000, 4, 0.01, 2e-3
	age := 1 + float64(h.actor.Learned.Updates)/youth
	h.actor.config.Epochs, h.actor.config.Entropy = int(math.Ceil(epochs/age)), entropy/age
	h.actor.actorTrainer.SetLearningRate(rate / age)
	h.actor.criticTrainer.SetLearningRate(rate)
}

// nearness is the worth of a near miss, which stands in for failures while there are few.
func (h *hunter) nearness(margin float64) float64 {
	const most, few = 0.3, 100
	if h.Near == 0 || margin == 0 {
		return 0
	}
	return most * few / (few + float64(h.Found)) * math.Exp(-margin/h.Near)
}

// finish moves Near towards a low quantile of the lowest margins.
func (h *hunter) finish(hunt *hunt) {
	const quantile = 0.1
	h.Finished++
	pace := max(0.02, 5/float64(h.Finished+10))
	switch {
	case hunt.Failed || hunt.Lowest == 0:
	case h.Near == 0:
		h.Near = hunt.Lowest
	case hunt.Lowest < h.Near:
		h.Near *= 1 - pace*(1-quantile)
	default:
		h.Near *= 1 + pace*quantile
	}
}

// close files the lane's episode, however it ended.
func (h *hunter) close(lane int) {
	const kept = 0.9999
	if h.Hunts[lane].Begun {
		h.Record.add(h.Hunts[lane].Failed, kept)
	}
	h.Hunts[lane] = hunt{}
	h.odds.drop(lane)
}

// adapt keeps the weights, and forgets all that was measured by the old rule.
func (h *hunter) adapt(relearned bool) error {
	clear(h.Hunts)
	h.hunterState = hunterState{Random: h.Random, Hunts: h.Hunts}
	h.odds.forget()
	return h.actor.Adapt(relearned)
}

func (h *hunter) state() saved { return append(saved{&h.hunterState, h.actor}, h.odds.state()...) }
