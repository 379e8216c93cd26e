package report

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/train"
)

// OutsideTester is the name of whoever plays a served game.
const OutsideTester = "outside"

// Run is what a report needs besides the datasets and cases in a run's folder.
type Run struct {
	// Dir is the folder, as the page's commands should name it.
	Dir string
	// Status and Error are the summary's. While Status is "running" the Tally may lag
	// behind the folder's other files.
	Status, Error string
	Tally         train.Tally
	// Exhausted means that the tester had nothing left to try.
	Exhausted bool
	Seconds   float64
	// Evaluation means that a frozen policy or [OutsideTester] played. Otherwise Budget steps were planned.
	Evaluation bool
	Budget     int64
	Phases     []Phase

	Seed                                           int64
	Tester, System, SystemVersion, Version, Config string
	// Outside systems need their config to be replayed.
	Outside bool
	// Censor, if set, takes secrets out of what the system printed.
	Censor func(string) string
	// Illustrator is nil for a system without a drawing.
	Illustrator drawing.Illustrator
	// Spec, if set, serves a run that has not yet written a dataset.
	Spec *env.Spec
	// Execution is set if the system was a physical one.
	Execution *Execution
}

// censored must see a text before it is cut, which could leave a part of a secret.
func (r *Run) censored(text string) string {
	if r.Censor == nil {
		return text
	}
	return r.Censor(text)
}

// runPage is a report on a run, as it is being put together.
type runPage struct {
	page
	run *Run
	// status and tally are as recent as the folder's files allow.
	status   string
	tally    train.Tally
	spec     *env.Spec
	findings *findings
	episodes *episodes
	// example is the first case's signature.
	example string
	// sampled counts the steps that rules were sought in, if they were.
	sampled *int64

	Execution *Execution
	Estimate  *estimateView
	Phases    []Phase
	Groups    []*group
	// Unseen lists the declared failures that never occurred.
	Unseen []string
	Cases  int64
}

// DataError means that a dataset could not be read.
type DataError struct{ error }

// WriteRun writes the report of a run into its folder.
func WriteRun(run *Run) error {
	p := &runPage{run: run, status: run.Status, tally: run.Tally, spec: run.Spec}
	listed := p.listCases()
	// A resumed run keeps the summary of its last sitting until its next checkpoint.
	if len(listed) > 0 && !run.Evaluation && run.Tally.Steps < min(listed[len(listed)-1].Step, run.Budget) {
		p.status = "running"
	}
	if len(listed) > 0 {
		p.example = listed[0].Signature
	}
	if err := p.readDatasets(listed); err != nil {
		return &DataError{err}
	}
	p.rankGroups()
	// Rules and the player take about as long as each other, and fill different fields.
	explained := make(chan error)
	go func() { explained <- p.explainGroups() }()
	player := p.newPlayer(listed)
	if err := <-explained; err != nil {
		return &DataError{err}
	}
	p.admitRuleLimits()
	p.answer()
	p.warn()
	p.plot()
	p.addPhases()
	p.describe()
	p.addExecution()
	if err := p.addEstimate(); err != nil {
		return &DataError{err}
	}
	return write(run.Dir, "run.html", p, map[string]any{"charts": p.Charts, "player": player})
}

func (p *runPage) unfinished() bool { return p.status == "running" }

func (p *runPage) readDatasets(listed []*listing) (err error) {
	for _, table := range []string{"episodes", "steps"} {
		err = cmp.Or(err, dataset.Scan(p.run.Dir, table, func(part *dataset.Part) (err error) {
			p.spec, err = part.Spec()
			return cmp.Or(err, fs.SkipAll)
		}))
		if err != nil || p.spec != nil {
			break
		}
	}
	if err != nil {
		return err
	}
	if p.findings, err = readFindings(p.run.Dir, listed); err != nil {
		return err
	}
	if p.unfinished() {
		if err := p.catchUp(listed); err != nil {
			return err
		}
	}
	p.episodes, err = readEpisodes(p.run.Dir, p.tally)
	return err
}

// catchUp counts what a run has written since its latest summary.
func (p *runPage) catchUp(listed []*listing) error {
	t := &p.tally
	t.Failures, t.DistinctFailures, t.DistinctRisk = 0, 0, 0
	for _, g := range p.findings.groups {
		t.Failures, t.DistinctFailures, t.DistinctRisk = t.Failures+g.Failures, t.DistinctFailures+g.Distinct, t.DistinctRisk+g.DistinctRisk()
		if t.FirstFailureStep == nil || g.FirstStep < *t.FirstFailureStep {
			t.FirstFailureStep = &g.FirstStep
		}
	}
	for _, l := range listed {
		t.Steps, t.Episodes = max(t.Steps, l.Step), max(t.Episodes, l.Episode)
	}
	return dataset.Scan(p.run.Dir, "episodes", func(part *dataset.Part) error {
		episode, first, steps := part.Wholes("episode"), part.Wholes("first_step"), part.Wholes("steps")
		for row := range part.Rows {
			t.Steps, t.Episodes = max(t.Steps, first.Value(row)+steps.Value(row)-1), max(t.Episodes, episode.Value(row))
		}
		return nil
	})
}

func (p *runPage) systemName() string {
	if p.spec != nil {
		return name(p.spec.Name)
	}
	return name(p.run.System)
}

func (p *runPage) rewarded() bool { return p.spec != nil && p.spec.Rewarded }

func (p *runPage) describe() {
	run, t := p.run, p.tally
	p.Subject = fmt.Sprintf("%s · tested by %s · seed %d", p.systemName(), run.Tester, run.Seed)
	if run.Evaluation && run.Tester != OutsideTester {
		p.Subject = fmt.Sprintf("%s · evaluation of a frozen policy · seed %d", p.systemName(), run.Seed)
	}
	p.Config = clip(run.Config, textBytes)
	p.Facts = []fact{
		{"Folder", clip(run.Dir, textBytes)}, {"Status", name(p.status)},
		{"System", p.systemName() + " " + name(run.SystemVersion)}, {"Tester", run.Tester},
		{"Seed", strconv.FormatInt(run.Seed, 10)}, {"Steps", whole(t.Steps)}, {"Episodes", whole(t.Episodes)},
	}
	if t.Sought < p.run.Tally.Failures {
		p.Facts = append(p.Facts, fact{"Sought by the objective", fmt.Sprintf("%s, %s distinct", count(t.Sought, "failure"), whole(t.DistinctSought))})
	}
	if t.Abandoned+t.Restored > 0 {
		p.Facts = append(p.Facts, fact{"At one step each", fmt.Sprintf("%s abandoned, %s restored", count(t.Abandoned, "episode"), whole(t.Restored))})
	}
	p.Facts = append(p.Facts, fact{"Gauntlet", name(run.Version)})
	if !run.Evaluation {
		p.Facts = append(p.Facts, fact{"Judge the policy", "gauntlet eval " + shell.Quote(run.Dir)})
	}
}
