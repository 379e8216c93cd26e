// Package physical carries out a policy or a suite on a physical system, behind the guard.
package physical

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

const (
	journalFile = "journal.jsonl"
	// flushEvery is how far the datasets may lag behind the journal, episodes under way aside.
	flushEvery = 5 * time.Second
)

// Execution says what to carry out on a physical system.
type Execution struct {
	// Source is a run's folder, a suite or a case.
	Source string
	// Episodes may be 0, for each case once, as many as the site's steps allow, or ten.
	Episodes int64
	Armed    bool
	// Out is a new folder. A dry run leaves it alone.
	Out string
	// Ask returns once a person has prepared an episode.
	Ask func(ctx context.Context, episode int64, start env.Start) error
}

// Executed is the summary of an execution.
type Executed struct {
	*run.Summary
	// Rehearsal is set by a dry run.
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`
}

// Rehearsal is what a dry run saw, and what it would have done.
type Rehearsal struct {
	*Looked
	// Action is what a policy chose for that observation.
	Action string `json:"action,omitempty"`
	// Start is what a policy's first episode would begin with.
	Start map[string]float64 `json:"start,omitempty"`
	// Episodes is 0 if only the steps are limited.
	Episodes   int64 `json:"episodes"`
	AsksPerson bool  `json:"asks_person"`
	// Unfenced means that nothing limits where the system goes.
	Unfenced bool `json:"unfenced"`
}

// executor is a session on a physical system.
type executor struct {
	*run.Session
	Execution
	site  *setup.Site
	guard *robot.Guard
	plan  *plan
	// opening is set if a policy has starts.
	opening map[string]float64
}

// Execute carries out a policy or a suite. There is a result, even beside an error, once
// anything may have moved.
func Execute(ctx context.Context, site *setup.Site, execution Execution, watcher run.Watcher) (*Executed, error) {
	if err := folder.RefuseUsed(execution.Out); err != nil {
		return nil, err
	}
	e := &executor{Execution: execution, site: site}
	job, err := e.readPlan()
	if err != nil {
		return nil, err
	}
	if site.TimeLimit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, site.TimeLimit, run.ErrTimeLimit)
		defer cancel()
	}
	if e.guard, err = connect(ctx, site); err != nil {
		return nil, err
	}
	defer e.guard.Close()
	e.Session, err = run.NewLaneSession(ctx, job, e.guard.Spec(), e.guard, watcher)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	tester, err := e.newPlayer()
	if err != nil {
		return nil, err
	}
	state, err := e.guard.Look()
	if err != nil {
		return nil, site.Blame(setup.SafetyKey, err)
	}
	if !e.Armed {
		return e.rehearse(tester, state)
	}
	return e.run(tester)
}

func (e *executor) rehearse(tester agent.Agent, state *env.State) (*Executed, error) {
	e.Loop = train.NewLoop(e.Game, tester, e.Options)
	spec := e.guard.Spec()
	r := &Rehearsal{Looked: newLooked(spec, state), Start: e.opening, Episodes: e.Options.Episodes, AsksPerson: e.guard.AsksPerson(), Unfenced: len(e.site.Safety.Geofence) == 0}
	var err error
	if state != nil && e.plan.cases == nil {
		var measurements []float64
		if measurements, err = requirement.Opening(spec, e.Requirements, state); err != nil {
			return nil, err
		}
		err = e.guard.Rehearse(func(state *env.State) env.Action {
			seen, action := *state, env.NewActions(spec, 1)[0]
			seen.Measurements = measurements
			if budget := e.Objective.Budget; budget != nil {
				seen.Observation = append(seen.Observation, *budget)
			}
			tester.Act(0, &seen, &action)
			r.Action = spec.Actions.Describe(action)
			return action
		})
	}
	if err != nil {
		return nil, fmt.Errorf("an armed run would stop here: %w", err)
	}
	summary := e.Summarize(run.DryRun, nil)
	e.plan.sum(summary, robot.Record{}, newConfirmer(e.plan, e.Game.Spec(), nil))
	return &Executed{summary, r}, nil
}

func (e *executor) run(tester agent.Agent) (*Executed, error) {
	confirmer, err := keepConfirming(e.Session, e.Out, e.plan)
	if err != nil {
		return nil, err
	}
	e.Loop = train.NewLoop(e.Game, tester, e.Options)
	journal, err := e.open(confirmer)
	if err != nil {
		return nil, err
	}
	e.guard.Arm(robot.Arming{
		Journal: journal,
		Horizon: func() int { return e.plan.horizon(e.Loop.Tally().Episodes) },
		Ask:     func(ctx context.Context, start env.Start) error { return e.Ask(ctx, e.Loop.Tally().Episodes+1, start) },
	})
	err = cmp.Or(e.playSafely(confirmer), e.guard.Trouble())
	// Nothing is written until the system has been told to stop.
	closeErr := e.guard.Close()
	saveErr := e.RecordRest()
	status, err := e.Conclude(err)
	if err = errors.Join(err, closeErr, saveErr); err != nil && status != run.Interrupted {
		status = run.Broken
	}
	summary := e.Summarize(status, err)
	e.plan.sum(summary, journal.Record(), confirmer)
	summary.Armed = true
	return &Executed{Summary: summary}, errors.Join(err, run.Finish(e.Folder, summary))
}

// open makes the folder, with all that recovering it after a kill needs.
func (e *executor) open(confirmer *confirmer) (journal *robot.Journal, err error) {
	e.site.Safety = e.guard.Safety
	text, err := e.site.Text()
	if err != nil {
		return nil, err
	}
	if e.Folder, err = folder.Claim(e.Out, func(f *folder.Folder) error { return atomicfile.WriteBytes(f.Path(folder.ConfigFile), text) }); err != nil {
		return nil, err
	}
	e.OnClose(e.Folder.Release)
	summary := e.Summarize(run.Running, nil)
	e.plan.sum(summary, robot.Record{}, confirmer)
	summary.Armed = true
	if err := cmp.Or(e.Prepare(0), e.Folder.WriteSummary(summary)); err != nil {
		return nil, err
	}
	return robot.CreateJournal(e.Folder.Path(journalFile), e.guard, e.plan)
}

// playSafely makes an error of a panic, so that the run ends as after any other.
func (e *executor) playSafely(confirmer *confirmer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in Gauntlet itself: %v\n%s", cause, debug.Stack())
		}
	}()
	// Progress and datasets wait for the end of an episode. A terminal or a disk that stalls
	// must not hold up a system that is moving.
	flushed, shown := time.Now(), time.Now()
	for recorded := int64(0); err == nil && !e.Loop.Done(); {
		if err = e.Loop.Round(e.Ctx); err != nil || recorded == confirmer.latest {
			continue
		}
		e.guard.EndEpisode()
		if recorded = confirmer.latest; time.Since(shown) >= run.TickEvery {
			shown = time.Now()
			e.Watcher.Progress(e.Loop.Tally(), e.share())
		}
		if time.Since(flushed) >= flushEvery {
			flushed, err = time.Now(), e.Flush()
		}
	}
	return err
}

// share is that of whichever limit is nearest.
func (e *executor) share() float64 {
	if e.Steps == 0 {
		return e.Share()
	}
	return max(e.Share(), float64(e.Loop.Tally().Steps)/float64(e.Steps))
}
