package models

import (
	"errors"
	"fmt"
	"os"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/model/dfa"
)

// Traces is a file of traces, or a run's episodes as traces.
type Traces struct {
	*dfa.Sample
	IsRun bool
	// Skipped counts the episodes that began from a snapshot, and so lack their first steps.
	Skipped int

	speller *acceptor.Speller
}

// Fit refuses an automaton that was learned by watching something else than a run is spelt with.
func (t *Traces) Fit(automaton *dfa.Automaton) error {
	if !t.IsRun {
		return nil
	}
	return t.speller.Check(automaton.Symbols)
}

// ReadTraces reads a file or a run's folder, whose steps are spelt by watch. A log may lack verdicts.
func ReadTraces(path string, watch []string, isLog bool) (*Traces, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readEpisodes(path, watch)
	}
	if len(watch) > 0 {
		return nil, input.Errorf("--watch applies to a run's folder, and %s is none", path)
	}
	sample, err := dfa.ReadTraces(path, isLog)
	if err != nil {
		return nil, input.Blame(err)
	}
	return &Traces{Sample: sample}, nil
}

// episodeSpeller makes a trace of each episode: rejected and cut at its first failure, or else accepted.
type episodeSpeller struct {
	*Traces
	watch   []string
	episode int64
	// open means that the episode's trace is being built.
	open bool
}

func readEpisodes(dir string, watch []string) (*Traces, error) {
	if job, err := setup.LoadRun(dir, nil); err == nil && job.Randomize.Active() {
		return nil, input.Errorf("%s was recorded under randomize, so its steps are not what the system did; record without it", dir)
	}
	e := &episodeSpeller{Traces: &Traces{Sample: &dfa.Sample{Source: dir, Stepwise: true}, IsRun: true}, watch: watch, episode: -1}
	err := dataset.Scan(dir, "steps", e.readPart)
	if e.open && err == nil {
		err = e.finish(dfa.Accept)
	}
	if err != nil {
		return nil, input.Blame(err)
	}
	if len(e.Sample.Traces) == 0 {
		return nil, input.Errorf("%s has no whole episodes in steps/; name a run's folder or a file of traces", dir)
	}
	return e.Traces, nil
}

func (e *episodeSpeller) finish(verdict dfa.Verdict) error {
	e.open = false
	return e.End(verdict, int(e.episode))
}

func (e *episodeSpeller) readPart(part *dataset.Part) error {
	spec, err := part.Spec()
	if err != nil {
		return err
	}
	speller, err := acceptor.NewSpeller(spec, e.watch)
	if err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	if speller.NeedsLabels() {
		return errors.New("--watch: a run does not record labels; watch actions, system_actions or fields")
	}
	e.speller = speller
	episodes, steps, failures := part.Wholes("episode"), part.Wholes("episode_step"), part.Texts("failure")
	actions, answers := part.Wholes("action"), part.Wholes("system_action")
	observations, measurements := part.Vectors("next_observation"), part.Vectors("measurements")
	state := &env.NewStates(spec, 1)[0]
	state.End = env.Terminated
	for row := range part.Rows {
		if episodes.Value(row) != e.episode {
			if e.open {
				if err := e.finish(dfa.Accept); err != nil {
					return err
				}
			}
			if e.episode, e.open = episodes.Value(row), steps.Value(row) == 1; !e.open {
				e.Skipped++
			}
		}
		if !e.open {
			continue
		}
		state.Observation, state.Measurements, state.SystemAction = observations.Value(row), measurements.Value(row), -1
		if answers.IsValid(row) {
			state.SystemAction = int(answers.Value(row))
		}
		action := env.Action{Index: int(actions.Value(row))}
		if state.Check(spec) != nil || spec.Actions.Finite() && !spec.Actions.Has(action) {
			return errors.New("has a step that is not of its system")
		}
		speller.Spell(action.Index, state, func(symbol []byte) { e.Append(string(symbol)) })
		if failures.IsValid(row) {
			if err := e.finish(dfa.Reject); err != nil {
				return err
			}
		}
	}
	return nil
}
