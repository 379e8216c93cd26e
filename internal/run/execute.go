package run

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
	"github.com/gauntlet/gauntlet/internal/config"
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
	*Summary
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
	*session
	Execution
	site  *Site
	guard *robot.Guard
	plan  *plan
	// opening is set if a policy has starts.
	opening map[string]float64
}

// Execute carries out a policy or a suite. There is a result, even beside an error, once
// anything may have moved.
func Execute(ctx context.Context, site *Site, execution Execution, watcher Watcher) (*Executed, error) {
	if err := refuseUsed(execution.Out); err != nil {
		return nil, err
	}
	e := &executor{Execution: execution, site: site}
	job, err := e.readPlan()
	if err != nil {
		return nil, err
	}
	if site.TimeLimit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, site.TimeLimit, errTimeLimit)
		defer cancel()
	}
	if e.guard, err = site.connect(ctx); err != nil {
		return nil, err
	}
	defer e.guard.Close()
	e.session, err = newLaneSession(ctx, job, e.guard.Spec(), e.guard, watcher)
	defer e.close()
	if err != nil {
		return nil, err
	}
	tester, err := e.newPlayer()
	if err != nil {
		return nil, err
	}
	state, err := e.guard.Look()
	if err != nil {
		return nil, site.blameSafety(err)
	}
	if !e.Armed {
		return e.rehearse(tester, state)
	}
	return e.run(tester)
}

func (e *executor) rehearse(tester agent.Agent, state *env.State) (*Executed, error) {
	e.loop = train.NewLoop(e.game, tester, e.options)
	spec := e.guard.Spec()
	r := &Rehearsal{Looked: newLooked(spec, state), Start: e.opening, Episodes: e.options.Episodes, AsksPerson: e.guard.AsksPerson(), Unfenced: len(e.site.Safety.Geofence) == 0}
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
	summary := e.summary(DryRun, nil)
	e.plan.sum(summary, robot.Record{}, newConfirmer(e.plan, e.game.Spec(), nil))
	return &Executed{summary, r}, nil
}

func (e *executor) run(tester agent.Agent) (*Executed, error) {
	confirmer, err := e.keepConfirming(e.Out, e.plan)
	if err != nil {
		return nil, err
	}
	e.loop = train.NewLoop(e.game, tester, e.options)
	journal, err := e.open(confirmer)
	if err != nil {
		return nil, err
	}
	e.guard.Arm(robot.Arming{
		Journal: journal,
		Horizon: func() int { return e.plan.horizon(e.loop.Tally().Episodes) },
		Ask:     func(ctx context.Context, start env.Start) error { return e.Ask(ctx, e.loop.Tally().Episodes+1, start) },
	})
	err = cmp.Or(e.playSafely(confirmer), e.guard.Trouble())
	// Nothing is written until the system has been told to stop.
	closeErr := e.guard.Close()
	saveErr := e.recordRest()
	status, err := e.conclude(err)
	if err = errors.Join(err, closeErr, saveErr); err != nil && status != Interrupted {
		status = Broken
	}
	summary := e.summary(status, err)
	e.plan.sum(summary, journal.Record(), confirmer)
	summary.Armed = true
	return &Executed{Summary: summary}, errors.Join(err, e.folder.finish(summary))
}

// open makes the folder, with all that recovering it after a kill needs.
func (e *executor) open(confirmer *confirmer) (journal *robot.Journal, err error) {
	e.site.Safety = e.guard.Safety
	text, err := config.Marshal(e.site)
	if err != nil {
		return nil, err
	}
	if e.folder, err = claimFolder(e.Out, func(f *folder) error { return atomicfile.WriteBytes(f.path(configFile), text) }); err != nil {
		return nil, err
	}
	e.closers = append(e.closers, e.folder.release)
	summary := e.summary(Running, nil)
	e.plan.sum(summary, robot.Record{}, confirmer)
	summary.Armed = true
	if err := cmp.Or(e.prepare(0), e.folder.writeSummary(summary)); err != nil {
		return nil, err
	}
	return robot.CreateJournal(e.folder.path(journalFile), e.guard, e.plan)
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
	for recorded := int64(0); err == nil && !e.loop.Done(); {
		if err = e.loop.Round(e.ctx); err != nil || recorded == confirmer.latest {
			continue
		}
		e.guard.EndEpisode()
		if recorded = confirmer.latest; time.Since(shown) >= tickEvery {
			shown = time.Now()
			e.watcher.Progress(e.loop.Tally(), e.share())
		}
		if time.Since(flushed) >= flushEvery {
			flushed, err = time.Now(), cmp.Or(e.data.Flush(), e.board.flush())
		}
	}
	return err
}

// share is that of whichever limit is nearest.
func (e *executor) share() float64 {
	if e.Steps == 0 {
		return e.done()
	}
	return max(e.done(), float64(e.loop.Tally().Steps)/float64(e.Steps))
}
