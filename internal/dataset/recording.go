package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// Recording plays back the steps of a run, simulated or real, for a tester of the given spec.
//
// Masks are not stored. The one action that is known to be legal after a step is the one that was
// taken next, so only that is allowed; after an episode's last step it is that step's own.
func Recording(run string, spec *env.Spec) agent.Recording {
	return func(visit func(step *agent.Step) error) error {
		p := &playback{spec: spec, visit: visit, states: env.NewStates(spec, 2), findings: map[moment][]finding{}}
		p.step.From, p.step.To = &p.states[0], &p.states[1]
		if err := Scan(run, "findings", p.readFindings); err != nil {
			return err
		}
		if err := Scan(run, "steps", p.readSteps); err != nil || !p.waiting {
			return err
		}
		return p.pass(false, 0)
	}
}

type moment struct{ episode, step int64 }

type finding struct {
	env.Failure
	isNew bool
}

// playback holds each step back until the next row shows whether its episode goes on.
type playback struct {
	spec  *env.Spec
	visit func(step *agent.Step) error
	// findings has all failures of a step, of which its row names only the riskiest.
	findings map[moment][]finding
	states   []env.State
	step     agent.Step
	at       moment
	waiting  bool
}

func (p *playback) fit(part *Part) error {
	recorded, err := part.Spec()
	if err == nil {
		err = p.spec.Fits(recorded)
	}
	if err != nil {
		return fmt.Errorf("was recorded on a system that the tester does not fit: %w", err)
	}
	return nil
}

func (p *playback) finding(name, signature string, isNew bool) (finding, error) {
	kind := slices.IndexFunc(p.spec.Failures, func(kind env.FailureKind) bool { return kind.Name == name })
	if kind < 0 {
		return finding{}, fmt.Errorf("has the failure %q, and the tester knows only %q", name, p.spec.FailureNames())
	}
	return finding{env.Failure{Kind: kind, Signature: strings.Clone(signature)}, isNew}, nil
}

func (p *playback) readFindings(part *Part) error {
	err := p.fit(part)
	episodes, steps := part.Wholes("episode"), part.Wholes("episode_step")
	names, signatures, news := part.Texts("failure"), part.Texts("signature"), part.Flags("new")
	for row := 0; row < part.Rows && err == nil; row++ {
		var found finding
		found, err = p.finding(names.Value(row), signatures.Value(row), news.Value(row))
		at := moment{episodes.Value(row), steps.Value(row)}
		p.findings[at] = append(p.findings[at], found)
	}
	return err
}

func (p *playback) readSteps(part *Part) error {
	if err := p.fit(part); err != nil {
		return err
	}
	episodes, steps, ends := part.Wholes("episode"), part.Wholes("episode_step"), part.Texts("end")
	before, after, measurements := part.Vectors("observation"), part.Vectors("next_observation"), part.Vectors("measurements")
	actions, vectors, rewards := part.Wholes("action"), part.Vectors("action_vector"), part.Reals("reward")
	names, signatures := part.Texts("failure"), part.Texts("signature")
	step, from, to := &p.step, p.step.From, p.step.To
	for row := range part.Rows {
		at, action := moment{episodes.Value(row), steps.Value(row)}, env.Action{Vector: vectors.Value(row)}
		if p.spec.Actions.Finite() {
			action.Index = int(actions.Value(row))
		}
		fields := len(p.spec.Observation)
		if !p.spec.Actions.Has(action) || len(before.Value(row)) != fields || len(after.Value(row)) != fields || len(measurements.Value(row)) != len(p.spec.Measurements) {
			return errors.New("has a step that is not of its system")
		}
		goesOn := p.waiting && to.End == env.Running && at == moment{p.at.episode, p.at.step + 1}
		if p.waiting {
			if err := p.pass(goesOn, action.Index); err != nil {
				return err
			}
		}
		if from.Measurements = from.Measurements[:0]; goesOn {
			from.Measurements = append(from.Measurements, to.Measurements...)
		}
		to.Clear()
		copy(from.Observation, before.Value(row))
		copy(to.Observation, after.Value(row))
		copy(to.Measurements, measurements.Value(row))
		from.Elapsed, to.Elapsed, to.Reward, to.End = int(at.step-1), int(at.step), rewards.Value(row), ending[ends.Value(row)]
		step.Action.CopyFrom(action)
		step.New, p.at, p.waiting = step.New[:0], at, true

		findings := p.findings[at]
		// A run that was killed may have written the step and not yet the finding.
		if len(findings) == 0 && names.IsValid(row) {
			found, err := p.finding(names.Value(row), signatures.Value(row), true)
			if findings = append(findings, found); err != nil {
				return err
			}
		}
		for _, found := range findings {
			to.Failures, step.New = append(to.Failures, found.Failure), append(step.New, found.isNew)
		}
	}
	return nil
}

// ending leaves out lost and abandoned episodes: their last row is a sound step, after which they
// broke off as one that is still running does.
var ending = map[string]env.End{env.Terminated.String(): env.Terminated, env.Truncated.String(): env.Truncated}

// pass shows the step that was held back.
func (p *playback) pass(goesOn bool, next int) error {
	to := p.step.To
	if !goesOn {
		if next = p.step.Action.Index; to.End == env.Running {
			to.End = env.Abandoned
		}
	}
	if clear(to.Mask); p.spec.Actions.Finite() {
		to.Mask[next] = true
	}
	return p.visit(&p.step)
}
