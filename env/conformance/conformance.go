// Package conformance tests that a game keeps the contract of package env and
// that its episodes can be repeated.
package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Options sets how hard to look.
type Options struct {
	// Steps of random play are recorded, and then repeated a few times.
	Steps     int
	Tolerance float64
}

// Report is what [Check] saw.
type Report struct {
	Steps    int `json:"steps"`
	Episodes int `json:"episodes"`
	Failures int `json:"failures"`
	// ReproductionRate is the share of episodes that went the same way again.
	ReproductionRate float64 `json:"reproduction_rate"`
	// Problems make cases or resumed runs unreliable.
	Problems []string `json:"problems"`
	// Warnings are declarations that the system does not keep to, and fields that testers cannot read.
	Warnings []string `json:"warnings"`
}

// Check plays games from open at random. It returns an error if they cannot be played.
func Check(open func() (env.Game, error), options Options) (*Report, error) {
	game, err := open()
	if err != nil {
		return nil, err
	}
	defer game.Close()
	if err := game.Spec().Validate(); err != nil {
		return nil, err
	}
	c := &checker{Options: options, spec: game.Spec(), Report: Report{Problems: []string{}, Warnings: []string{}}}
	if err := c.record(game); err != nil {
		return nil, err
	}
	c.checkDeclarations()
	c.checkPrecision()
	if err := c.checkRepeats(game, open); err != nil {
		return nil, err
	}
	if c.spec.Snapshots && len(c.Problems) == 0 {
		err = c.checkSnapshots(game)
	}
	return &c.Report, err
}

type episode struct {
	start   env.Start
	actions []env.Action
	// states has the start and then one state for each action.
	states []env.State
}

func (e *episode) keep(state *env.State) {
	e.states = append(e.states, env.State{})
	e.states[len(e.states)-1].CopyFrom(state)
}

type checker struct {
	Options
	Report
	spec     *env.Spec
	episodes []episode
}

func (c *checker) record(game env.Game) error {
	solo, random := env.NewSolo(game, 0), env.NewRandom(0, "conformance")
	// Repeating needs several episodes, however long they could run.
	longest := max(1, c.Options.Steps/4)
	for c.Report.Steps < c.Options.Steps {
		e := episode{start: env.Start{Seed: env.EpisodeSeed(0, env.Training, int64(c.Episodes))}}
		state, err := solo.Reset(e.start)
		for ; err == nil; state, err = solo.Step(e.actions[len(e.actions)-1]) {
			e.keep(state)
			c.Failures += len(state.Failures)
			if state.End != env.Running || len(e.actions) == longest {
				break
			}
			action := env.NewActions(c.spec, 1)[0]
			c.spec.Actions.Sample(state.Mask, random.Rand, &action)
			e.actions = append(e.actions, action)
		}
		if err != nil {
			return fmt.Errorf("seed %d, step %d: %w", e.start.Seed, len(e.actions), err)
		}
		c.episodes = append(c.episodes, e)
		c.Episodes++
		c.Report.Steps += len(e.actions)
	}
	return nil
}

func (c *checker) checkDeclarations() {
	warned := map[string]bool{}
	margin := c.spec.MarginIndex()
	fields := slices.Concat(c.spec.Observation, c.spec.Measurements)
	for _, e := range c.episodes {
		for step, state := range e.states {
			warn := func(topic, format string, args ...any) {
				if !warned[topic] {
					warned[topic] = true
					c.Warnings = append(c.Warnings, fmt.Sprintf("seed %d, step %d: ", e.start.Seed, step)+fmt.Sprintf(format, args...))
				}
			}
			for i, value := range slices.Concat(state.Observation, state.Measurements) {
				if field := fields[i]; value < field.Min || value > field.Max {
					warn("field "+field.Name, "%q is %v, outside its bounds of %v to %v", field.Name, value, field.Min, field.Max)
				}
			}
			if margin >= 0 && len(state.Failures) > 0 && state.Measurements[margin] > 0 {
				warn("margin", "the system failed with a margin of %v; it should be at most 0", state.Measurements[margin])
			}
			if step > 0 && step == c.spec.Horizon && state.End == env.Running {
				warn("horizon", "the episode runs on past its horizon")
			}
		}
	}
}

func (c *checker) checkPrecision() {
	var extent env.Extent
	for _, e := range c.episodes {
		for i := range e.states {
			extent.Add(&e.states[i])
		}
	}
	c.Warnings = append(c.Warnings, extent.Blurred(c.spec)...)
}

func (c *checker) checkRepeats(game env.Game, open func() (env.Game, error)) error {
	// Another order shows up anything that one episode leaves behind for the next.
	backwards := slices.Clone(c.episodes)
	slices.Reverse(backwards)
	again, err := c.repeat(env.NewSolo(game, 0), backwards)
	if err != nil {
		return err
	}
	fresh, err := open()
	if err != nil {
		return err
	}
	defer fresh.Close()
	afresh, err := c.repeat(env.NewSolo(fresh, fresh.Lanes()-1), c.episodes)
	if err != nil {
		return err
	}
	c.ReproductionRate = 1 - float64(max(len(again), len(afresh)))/float64(c.Episodes)
	switch {
	case len(afresh) > 0:
		c.Problems = append(c.Problems, "the seed does not decide the episode, so cases will be flaky: "+afresh[0])
	case len(again) > 0:
		c.Problems = append(c.Problems, "the system keeps learning, or carries something from one episode to the next, so cases will go stale: "+again[0])
	}
	return nil
}

// repeat returns the first difference in each episode that has one.
func (c *checker) repeat(solo *env.Solo, episodes []episode) ([]string, error) {
	var differences []string
	for _, e := range episodes {
		difference, err := c.follow(solo, &e, 0, len(e.actions))
		if err != nil {
			return nil, err
		}
		if difference != "" {
			differences = append(differences, difference)
		}
	}
	return differences, nil
}

// follow repeats an episode's steps from first to last, where step 0 is the reset.
func (c *checker) follow(solo *env.Solo, e *episode, first, last int) (difference string, err error) {
	for step := first; step <= last; step++ {
		var state *env.State
		if step == 0 {
			state, err = solo.Reset(e.start)
		} else {
			state, err = solo.Step(e.actions[step-1])
		}
		if err != nil {
			return "", fmt.Errorf("repeating seed %d, step %d: %w", e.start.Seed, step, err)
		}
		if difference := env.Difference(c.spec, &e.states[step], state, c.Tolerance); difference != "" {
			return fmt.Sprintf("with seed %d, at step %d, %s", e.start.Seed, step, difference), nil
		}
	}
	return "", nil
}

func (c *checker) checkSnapshots(game env.Game) error {
	solo := env.NewSolo(game, 0)
	e := slices.MaxFunc(c.episodes, func(a, b episode) int { return len(a.actions) - len(b.actions) })
	middle := len(e.actions) / 2
	if _, err := c.follow(solo, &e, 0, middle); err != nil {
		return err
	}
	snapshot, err := game.Snapshot(0)
	if err != nil {
		return fmt.Errorf("taking a snapshot: %w", err)
	}
	_, err = c.repeat(solo, c.episodes[:min(2, len(c.episodes))])
	if err = errors.Join(err, game.Restore(0, snapshot)); err != nil {
		return fmt.Errorf("restoring a snapshot: %w", err)
	}
	difference, err := c.follow(solo, &e, middle+1, len(e.actions))
	if difference != "" {
		c.Problems = append(c.Problems, "a snapshot leaves something out: after a restore "+difference)
	}
	return err
}
