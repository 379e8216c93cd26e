package train

import (
	"context"
	"errors"
	"maps"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// ErrSpent means that the budget did not pay for all of a move.
var ErrSpent = errors.New("the budget is spent")

// NextSeed in a start asks for the seed that the loop would give the episode.
const NextSeed = -1

// Hand lets a tester that is no [agent.Agent] call the moves of a loop, which counts and
// records them as it does any other's. Lanes and actions must be valid.
type Hand struct {
	*Loop
	guest *guest
}

// guest stands in for the agent, and notes what each lane's latest step brought.
type guest struct {
	agent.Agent
	objective *agent.Objective
	rewards   []float64
	novel     [][]bool
}

func (g *guest) Observe(step *agent.Step) error {
	if step.To.End != env.Lost {
		g.rewards[step.Lane], g.novel[step.Lane] = g.objective.Reward(step), append(g.novel[step.Lane][:0], step.New...)
	}
	return nil
}

// NewHand returns a hand with no episode running.
func NewHand(game env.Game, options Options) *Hand {
	g := &guest{
		Agent: agent.NewRandom(agent.Setup{Spec: game.Spec()}), objective: options.Objective,
		rewards: make([]float64, game.Lanes()), novel: make([][]bool, game.Lanes()),
	}
	if g.objective == nil {
		g.objective = agent.NewObjective(game.Spec())
	}
	return &Hand{Loop: NewLoop(game, g, options), guest: g}
}

// Outcome views what a lane's latest step is worth under the objective, and which of its
// failures had not been seen before.
func (h *Hand) Outcome(lane int) (reward float64, novel []bool) {
	return h.guest.rewards[lane], h.guest.novel[lane]
}

// Reset begins an episode in each of lanes, by which starts is indexed. One that is still
// running is abandoned, for a step. The starter, if any, fills in the values that are left out.
func (h *Hand) Reset(ctx context.Context, lanes []int, starts []env.Start) error {
	if err := h.vacate(lanes...); err != nil {
		return err
	}
	var err error
	h.moving, h.resetting = append(h.moving[:0], lanes...), h.resetting[:0]
	for n, i := range lanes {
		start := &h.starts[i]
		if *start, h.Lanes[i].Opening = starts[i], (agent.Opening{}); start.Seed == NextSeed {
			start.Seed = env.EpisodeSeed(h.options.Seed, h.options.Purpose, h.Counts.Episodes+int64(n)+1)
		}
		if starter := h.options.Starter; starter != nil {
			start.Values = map[string]float64{}
			maps.Copy(start.Values, starter.Draw(i, start.Seed))
			maps.Copy(start.Values, starts[i].Values)
		}
		// An impossible start is drawn anew only if the tester chose none of it.
		if len(starts[i].Values) == 0 {
			h.resetting = append(h.resetting, i)
		} else if err == nil {
			err = h.game.Reset(lanes[n:n+1], h.starts, h.next)
		}
	}
	if err == nil {
		err = h.reset()
	}
	if err := h.accept(ctx, err, (*env.State).CheckStart); err != nil {
		return err
	}
	return h.takeIn(h.begin)
}

// vacate abandons what runs in lanes, and returns an error unless a step is left afterwards.
func (h *Hand) vacate(lanes ...int) error {
	for _, i := range lanes {
		if h.Lanes[i].Playing && h.allowed() > 0 {
			if err := h.abandon(i); err != nil {
				return err
			}
		}
	}
	if h.allowed() == 0 {
		return ErrSpent
	}
	return nil
}

// Step carries out Actions in lanes, or in as many of the first as the budget pays for.
func (h *Hand) Step(ctx context.Context, lanes []int) error {
	h.moving = append(h.moving[:0], lanes[:min(len(lanes), h.allowed())]...)
	if err := h.accept(ctx, h.game.Step(h.moving, h.Actions, h.next), (*env.State).Check); err != nil {
		return err
	}
	if err := h.takeIn(h.observe); err != nil || len(h.moving) == len(lanes) {
		return err
	}
	return ErrSpent
}

// Moment is a lane as [Hand.Restore] needs it, in this process or another.
type Moment struct {
	Snapshot []byte
	// State is nil between episodes. Episode, which led there, is nil unless the loop records.
	State   *env.State
	Episode *Episode
}

// Snapshot views a lane's present moment.
func (h *Hand) Snapshot(lane int) (moment Moment, err error) {
	if moment.Snapshot, err = h.game.Snapshot(lane); h.Lanes[lane].Playing {
		if moment.State = &h.States[lane]; h.Records() {
			moment.Episode = &h.Lanes[lane].Episode
		}
	}
	return moment, err
}

// Records reports whether the loop keeps episodes, so that a moment must hold its own.
func (h *Hand) Records() bool { return h.options.Cases != nil || h.options.Recorder != nil }

// Restore returns a lane to a moment for a step, having abandoned any running episode for another.
func (h *Hand) Restore(lane int, moment Moment) error {
	if err := h.vacate(lane); err != nil {
		return err
	}
	if moment.State == nil {
		return errors.Join(h.game.Restore(lane, moment.Snapshot), h.charge())
	}
	const number = 1
	kept := &bookmark{Snapshot: moment.Snapshot, State: *moment.State}
	if moment.Episode != nil {
		kept.Episode = *moment.Episode
	}
	h.Bookmarks[number], h.Lanes[lane].Opening = kept, agent.Opening{Restore: number}
	if err := h.restore(lane, number); err != nil {
		return err
	}
	return h.begin(lane)
}
