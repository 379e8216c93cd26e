package run

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"path"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

// phases plays a training's loop in test phases, and the system's own loop between them.
type phases struct {
	*training
	// These three are nil if the system never learns.
	learner   catalog.Learner
	tutor     *agent.Tutor
	operation *train.Loop

	phasesState
	// spoilt means that a change of phase failed part-way.
	spoilt bool
}

// phasesState is what a checkpoint holds of the phases.
type phasesState struct {
	Ended   []PhaseSummary
	Present PhaseSummary
	// Neither is set before the first phase.
	Operating, Testing bool
	// Born is the stage at which the tester was made.
	Born int
	// Scale is the share of their budgets to which clean phases have shortened the tests.
	Scale float64
}

// newPhases must come before the training's own loop is made.
func newPhases(t *training) (p *phases, err error) {
	p = &phases{training: t}
	if p.learner, err = t.CheckPhases(t.Bare, t.Game.Spec(), t.Options.Objective, t.tester, t.compute); p.learner == nil || err != nil {
		return p, err
	}
	task, player := p.learner.Task()
	seed := env.NewRandom(t.Seed, "operation").Int64()
	p.tutor = agent.NewTutor(player, seed)
	p.operation = train.NewLoop(task, p.tutor, train.Options{Seed: seed, Lanes: 1, Lost: func(e *train.Episode) {
		t.Watcher.Warn("an episode of operation was lost, with what the system had learned since its last snapshot: " + e.Cause)
	}})
	if slices.ContainsFunc(t.Stages, func(s setup.Stage) bool { return s.OnFailures > 0 }) {
		t.Options.Found = func(c *cases.Case) {
			if lesson, ok := p.learner.Lesson(c); ok {
				p.tutor.Add(lesson)
			}
		}
	}
	return p, nil
}

func (p *phases) stage() *setup.Stage { return &p.Stages[len(p.Ended)] }

// Done reports whether the last test phase is over, or a failure has stopped the run.
func (p *phases) Done() bool {
	return p.Testing && p.Loop.Done() && (len(p.Ended) == len(p.Stages)-1 || p.StopAtFailure && p.Loop.Tally().Failures > 0)
}

// Round plays one round of the present phase, or else moves on to the next.
func (p *phases) Round(ctx context.Context) error {
	switch {
	case p.Operating && !p.operation.Done():
		return p.operation.Round(ctx)
	case p.Testing && !p.Loop.Done():
		return p.Loop.Round(ctx)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	if err := p.advance(); err != nil {
		p.spoilt = true
		return fmt.Errorf("phase %d: %w", len(p.Ended), err)
	}
	return nil
}

func (p *phases) advance() error {
	if p.Operating {
		return p.endOperation()
	}
	if p.Testing {
		if err := p.Loop.EndPhase(); err != nil {
			return err
		}
		ended := p.tested()
		p.Ended, p.Present, p.Testing = append(p.Ended, ended), PhaseSummary{Learned: ended.Learned}, false
	}
	if stage := p.stage(); stage.Operation > 0 {
		p.Operating, p.tutor.Share, p.tutor.Rehearsed = true, stage.OnFailures, 0
		return cmp.Or(p.learner.Thaw(), p.operation.BeginPhase(stage.Operation, train.Change{}))
	}
	return p.beginTest()
}

// endOperation keeps what the system has learned, and tests that.
func (p *phases) endOperation() error {
	if err := p.operation.EndPhase(); err != nil {
		return err
	}
	file, err := p.learner.Freeze()
	if err != nil {
		return err
	}
	extension, _ := p.learner.File()
	p.Operating, p.Present.Operation = false, p.operated()
	p.Present.Learned = path.Join(folder.LearnedDir, fmt.Sprint("phase-", len(p.Ended), extension))
	if err := folder.WriteBytes(p.Folder.Path(p.Present.Learned), file); err != nil {
		return err
	}
	if err := p.adoptLearned(); err != nil {
		return err
	}
	return p.beginTest()
}

func (p *phases) adoptLearned() error {
	if p.Present.Learned == "" {
		return nil
	}
	return p.relearn(p.learner, p.Folder.Path(p.Present.Learned), path.Join("..", p.Present.Learned))
}

func (p *phases) beginTest() error {
	stage, number := p.stage(), len(p.Ended)
	change := train.Change{Relearned: stage.Operation > 0, Reaimed: stage.Reaimed, Fresh: stage.Fresh}
	if number == 0 {
		change = train.Change{Fresh: true}
	}
	if change.Fresh {
		p.Born = number
	}
	if err := p.arm(change.Fresh); err != nil {
		return err
	}
	if number == 0 {
		if err := p.WarmUp(p.headStart, p.tester, p.Game.Spec(), p.Options.Objective); err != nil {
			return err
		}
	}
	if stage.Shorten != nil && number > 0 && p.Ended[number-1].Sought == 0 {
		p.Scale *= *stage.Shorten
	} else {
		p.Scale = 1
	}
	p.Testing, p.Present.Fresh, p.Present.FirstStep = true, change.Fresh, p.Loop.Tally().Steps+1
	return p.Loop.BeginPhase(max(1, int64(p.Scale*float64(stage.Steps))), change)
}

// arm gives the loop the present game and a tester, new if asked, that is aimed at the
// latest test to have begun or about to.
func (p *phases) arm(renew bool) (err error) {
	stage, spec, objective := p.stage(), p.Game.Spec(), p.Options.Objective
	if p.Operating {
		stage = &p.Stages[max(len(p.Ended)-1, 0)]
	}
	if renew {
		seed := p.Seed
		if p.Born > 0 {
			seed = env.NewRandom(seed, fmt.Sprint("phase ", p.Born)).Int64()
		}
		// A tester may read the objective while it is being made.
		if err := p.Reaim(stage, spec, objective, nil); err != nil {
			return err
		}
		if p.tester, err = p.NewTester(spec, objective, seed, p.compute); err != nil {
			return err
		}
	}
	p.Loop.Swap(p.Game, p.tester)
	return p.Reaim(stage, spec, objective, p.tester)
}

func (p *phases) canSave() bool { return !p.spoilt && (p.operation == nil || p.operation.CanSave()) }

// Save implements [train.Part]. It must come before the training's own loop.
func (p *phases) Save(encoder *gob.Encoder) error {
	if err := encoder.Encode(p.phasesState); err != nil || p.operation == nil {
		return err
	}
	return p.operation.Save(encoder)
}

// Load implements [train.Part]: it sets up the system and the tester of the phase reached.
func (p *phases) Load(decoder *gob.Decoder) error {
	if err := decoder.Decode(&p.phasesState); err != nil {
		return err
	}
	if p.operation != nil {
		if err := cmp.Or(p.operation.Load(decoder), p.adoptLearned()); err != nil {
			return err
		}
	}
	return p.arm(true)
}

// rejoin goes on with an operation that was under way.
func (p *phases) rejoin() error {
	if !p.Operating {
		return nil
	}
	p.tutor.Share = p.stage().OnFailures
	err := cmp.Or(p.learner.Thaw(), p.operation.Rejoin(p.Tolerance))
	p.spoilt = err != nil
	return err
}
