package gate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/train"
)

// A probe's default budget is so many times its case's length, and at least so many steps.
const (
	probeLengths    = 20
	leastProbeSteps = 200
)

// Probe looks for a failure from the start of a case whose own actions no longer cause one.
type Probe struct {
	Name string
	// Effort multiplies the default budget.
	Effort int
	// Tester returns a new tester for a case with these actions.
	Tester func(setup agent.Setup, actions []env.Action) (agent.Agent, error)
}

// PolicyProbe follows a frozen policy.
func PolicyProbe(p policy.Policy) Probe {
	return Probe{"policy", 1, func(setup agent.Setup, _ []env.Action) (agent.Agent, error) {
		return agent.NewFrozen(p, setup.Seed), nil
	}}
}

// SearchProbe is a fuzzer that starts warm from the case's actions.
func SearchProbe(effort int) Probe {
	return Probe{"search", effort, func(setup agent.Setup, actions []env.Action) (agent.Agent, error) {
		fuzzer, err := agent.NewFuzzer(agent.DefaultFuzzerConfig(), setup)
		if err != nil {
			return nil, err
		}
		recorded := policy.NewSequence(setup.Spec)
		for _, action := range actions {
			recorded.Trace = policy.AppendAction(recorded.Trace, &setup.Spec.Actions, action)
		}
		return fuzzer, agent.WarmStart(fuzzer, recorded)
	}}
}

// pinned begins each of a tester's episodes at one start.
type pinned struct {
	agent.Agent
	start env.Start
}

func (p pinned) Open(lane int, opening *agent.Opening) {
	if director, ok := p.Agent.(agent.Director); ok {
		director.Open(lane, opening)
	}
	*opening = agent.Opening{Start: p.start}
}

func (pinned) Direct(int, *env.State) agent.Direction { return agent.Direction{} }

func (t *trial) mayBeDodged() bool {
	return t.Failure != "" && (t.Status == Fixed || t.Status == Inconclusive && t.Cause == "")
}

// probe gives each probe its budget, or as much of it as it needs to find a failure.
func (t *trial) probe(ctx context.Context, rig Rig, options Options) error {
	// A case's seed depends on no other case.
	seed := env.NewRandom(options.Seed, t.Name()).Int64()
	for _, probe := range rig.Probes {
		tester, err := probe.Tester(agent.Setup{Spec: rig.Terms.Spec(), Lanes: 1, Seed: seed}, t.actions)
		if err != nil {
			return err
		}
		var lost error
		steps := cmp.Or(options.Steps, int64(probe.Effort*max(probeLengths*len(t.actions), leastProbeSteps)))
		loop := train.NewLoop(rig.Terms, pinned{tester, t.Opening()}, train.Options{
			Seed: seed, Steps: steps, StopAtFailure: true,
			Found: func(c *cases.Case) {
				t.Status = Dodged
				t.Findings = append(t.Findings, Finding{By: probe.Name, Failure: suite.Failure{Name: c.Failure, Signature: c.Signature}, Steps: c.Step, Case: c})
			},
			Lost: func(e *train.Episode) { lost = fmt.Errorf("%w: %s", env.ErrLost, e.Cause) },
		})
		t.Probes, err = append(t.Probes, probe.Name), loop.Run(ctx)
		if t.Steps += loop.Tally().Steps; cmp.Or(err, lost) != nil {
			return fmt.Errorf("in the %s: %w", probe.Name, cmp.Or(err, lost))
		}
	}
	return nil
}

// NewCases names a case for each distinct finding that no case of the suite shows any more.
// Dir is the suite's folder.
func (r *Result) NewCases(dir string) (entries []suite.Entry) {
	shown, taken := map[suite.Failure]bool{}, map[string]bool{}
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	for _, o := range r.Cases {
		if taken[strings.ToLower(stem(o.Case))] = true; o.Reproduced > 0 {
			shown[o.Recorded] = true
		}
	}
	for _, o := range r.Cases {
		for i, finding := range o.Findings {
			if shown[finding.Failure] {
				continue
			}
			// Cases that are found from found cases do not grow ever longer names.
			origin, _, _ := strings.Cut(stem(o.Case), "-again-")
			name := origin + "-again-1"
			for number := 2; taken[strings.ToLower(name)]; number++ {
				name = fmt.Sprintf("%s-again-%d", origin, number)
			}
			shown[finding.Failure], taken[strings.ToLower(name)], o.Findings[i].File = true, true, name+".json"
			entries = append(entries, suite.Entry{Path: filepath.Join(dir, name+".json"), Case: finding.Case})
		}
	}
	r.Saved = len(entries)
	return entries
}
