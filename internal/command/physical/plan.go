package physical

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/suite"
)

const defaultEpisodes = 10

// plan is what an execution carries out. Its exported fields head the journal.
type plan struct {
	Source  string `json:"source"`
	Link    string `json:"link"`
	Tester  string `json:"tester"`
	Weights string `json:"weights_sha256"`
	// Expected has a suite's cases in order, or else the kinds of failure that training found.
	Expected []expectation `json:"expected"`

	// Either cases or policy is set.
	cases     []suite.Entry
	policy    []byte
	mostSteps int
}

// expectation is a simulated failure.
type expectation struct {
	Case       string   `json:"case,omitempty"`
	Failure    string   `json:"failure"`
	Signatures []string `json:"signatures"`
	// Steps is how many a case takes.
	Steps int `json:"steps,omitempty"`
}

// readPlan reads the source before any link is opened.
func (e *executor) readPlan() (job *setup.Job, err error) {
	e.plan = &plan{Source: e.Source, Link: e.site.System.Kind, Tester: e.site.Tester}
	if !folder.Exists(filepath.Join(e.Source, folder.PolicyFile)) {
		err := e.readSuite()
		return e.site.Job(), err
	}
	trained, _, err := run.LoadLatest(e.Source, nil)
	if err != nil {
		return nil, err
	}
	if e.plan.policy, err = os.ReadFile(filepath.Join(e.Source, folder.PolicyFile)); err != nil {
		return nil, input.Blame(err)
	}
	if !e.site.Has("objective") {
		e.site.Objective = trained.Objective
	}
	if !e.site.Has(requirement.Key) {
		e.site.Requirements = trained.Requirements
	}
	if !e.site.Has(acceptor.Key) {
		e.site.LearnedOracles = trained.LearnedOracles
	}
	if job = e.site.Job(); e.site.Tester != setup.RandomTester {
		job.Tester, e.plan.Tester = trained.Tester, trained.Tester.Kind
	}
	return job, e.plan.expectFindings()
}

func (e *executor) readSuite() (err error) {
	if e.plan.cases, err = suite.Load(e.Source); err != nil {
		return input.Blame(err)
	}
	if e.site.Tester == setup.RandomTester {
		return e.site.Errorf("tester", "random is a baseline for a run's policy, and %s is a suite", e.Source)
	}
	if e.site.Objective.Budget != nil {
		return e.site.Errorf("objective.budget", "would change a suite's actions")
	}
	if !e.site.Start.IsDefault() {
		return e.site.Errorf(setup.StartKey, "does not apply to a suite, whose cases have their own starts")
	}
	e.plan.Tester = "suite"
	for _, c := range e.plan.cases {
		if err := e.takeRequirements(c); err != nil {
			return err
		}
		if c.System[acceptor.Key] != nil && e.site.LearnedOracles == nil && !e.site.Has(acceptor.Key) {
			recorded, err := setup.LoadCase(c.Path, c.Case, nil)
			if err != nil {
				return err
			}
			e.site.LearnedOracles = recorded.LearnedOracles
		}
		e.plan.Expected = append(e.plan.Expected, expectation{c.Name(), c.Failure, []string{c.Signature}, len(c.Actions)})
	}
	return nil
}

// takeRequirements adds a case's requirements to those of the cases before it, unless the site has its own.
func (e *executor) takeRequirements(c suite.Entry) error {
	if e.site.Has(requirement.Key) {
		return nil
	}
	recorded, err := setup.CaseRequirements(c.Path, c.Case)
	if err != nil {
		return err
	}
	for _, r := range recorded {
		i := slices.IndexFunc(e.site.Requirements, func(taken requirement.Requirement) bool { return taken.Name == r.Name })
		if i < 0 {
			e.site.Requirements = append(e.site.Requirements, r)
		} else if e.site.Requirements[i].Formula != r.Formula {
			return input.Errorf("%s: an earlier case has another formula for %q; give the --on config the requirements to judge by", c.Path, r.Name)
		}
	}
	return nil
}

func (p *plan) expectFindings() error {
	places := map[string]int{}
	err := dataset.Scan(p.Source, "findings", func(part *dataset.Part) error {
		failure, signature, isNew := part.Texts("failure"), part.Texts("signature"), part.Flags("new")
		for row := range part.Rows {
			if !isNew.Value(row) {
				continue
			}
			// A part's text lives only as long as the visit.
			name := strings.Clone(failure.Value(row))
			if _, known := places[name]; !known {
				places[name], p.Expected = len(p.Expected), append(p.Expected, expectation{Failure: name})
			}
			expected := &p.Expected[places[name]]
			expected.Signatures = append(expected.Signatures, strings.Clone(signature.Value(row)))
		}
		return nil
	})
	if err != nil {
		return input.Blame(err)
	}
	return nil
}

// horizon is the most steps of a numbered episode.
func (p *plan) horizon(episode int64) int {
	if p.cases == nil {
		return p.mostSteps
	}
	return len(p.cases[(episode-1)%int64(len(p.cases))].Actions)
}

// newPlayer checks that the plan fits the system, and sets the session's limits.
func (e *executor) newPlayer() (agent.Agent, error) {
	e.Options.Steps, e.Options.Episodes = e.Steps, e.Episodes
	if e.plan.cases != nil {
		e.Options.Episodes = cmp.Or(e.Episodes, int64(len(e.plan.cases)))
		return e.newSuitePlayer()
	}
	if e.Steps == 0 {
		e.Options.Episodes = cmp.Or(e.Episodes, defaultEpisodes)
	}
	path := filepath.Join(e.Source, folder.PolicyFile)
	frozen, err := e.Freeze(path, e.plan.policy, !e.guard.SendsReset())
	if err != nil {
		return nil, err
	}
	e.plan.mostSteps = cmp.Or(e.guard.Spec().Horizon, frozen.Spec().Horizon, catalog.FallbackHorizon)
	if e.site.Tester == setup.RandomTester {
		frozen = policy.NewRandom(e.Game.Spec())
		if starter := e.Options.Starter; starter != nil {
			starter.Starts.Favourites = nil
		}
	}
	if e.opening, err = e.guardStarts(); err != nil {
		return nil, err
	}
	e.plan.Weights = policy.Digest(frozen)
	return agent.NewFrozen(frozen, e.Seed), nil
}

func (e *executor) newSuitePlayer() (agent.Agent, error) {
	spec, entries := e.Game.Spec(), e.plan.cases
	actions, starts := make([][]env.Action, len(entries)), make([]env.Start, len(entries))
	for i, entry := range entries {
		c := *entry.Case
		if starts[i] = c.Opening(); !e.guard.SendsReset() {
			// A person can arrange what the system has no start field for.
			c.Start = nil
		}
		var err error
		actions[i], err = c.ActionsFor(spec)
		if err = cmp.Or(err, e.guard.Vet(starts[i], actions[i])); err != nil {
			return nil, input.Errorf("%s: %w", entry.Path, err)
		}
		if spec.Horizon > 0 && len(c.Actions) > spec.Horizon {
			return nil, input.Errorf("%s: takes %d steps, and the system's episodes end after %d", entry.Path, len(c.Actions), spec.Horizon)
		}
	}
	present := -1
	return newScript(spec,
		func() env.Start { present = (present + 1) % len(entries); return starts[present] },
		func(step int, action *env.Action) { action.CopyFrom(actions[present][step]) },
	), nil
}

// script is a tester whose starts and actions are given.
type script struct {
	*agent.Frozen
	start  func() env.Start
	choose func(step int, action *env.Action)
}

func newScript(spec *env.Spec, start func() env.Start, choose func(step int, action *env.Action)) script {
	return script{agent.NewRandom(agent.Setup{Spec: spec}), start, choose}
}

func (s script) Open(_ int, opening *agent.Opening)              { opening.Start = s.start() }
func (s script) Direct(int, *env.State) agent.Direction          { return agent.Direction{} }
func (s script) Act(_ int, state *env.State, action *env.Action) { s.choose(state.Elapsed, action) }

// sum adds to a summary what is special to an execution.
func (p *plan) sum(summary *run.Summary, record robot.Record, confirmer *confirmer) {
	summary.Tester, summary.WeightsSHA256 = p.Tester, p.Weights
	summary.Execution = &report.Execution{Source: p.Source, Link: p.Link, Record: record, Confirmations: confirmer.results}
	for _, c := range summary.Confirmations {
		if c.Verdict == confirmed {
			summary.Confirmed++
		}
	}
}

// guardStarts passes over the starts that the guard would refuse, and returns the first episode's.
func (e *executor) guardStarts() (first map[string]float64, err error) {
	starter := e.Options.Starter
	if starter == nil {
		return nil, nil
	}
	starter.Admit = func(start env.Start) error {
		if err := e.guard.Vet(start, nil); err != nil {
			return fmt.Errorf("%w: %w", env.ErrBadStart, err)
		}
		return nil
	}
	return e.FirstStart(starter.Starts, e.Options.Purpose, starter.Admit)
}
