package shrink

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// plan is what shrinking may change. Plans share memory, so an edit copies what it touches.
type plan struct {
	start   map[string]float64
	actions []env.Action
}

func (p plan) key() [sha256.Size]byte {
	text := fmt.Append(nil, p.start)
	for _, action := range p.actions {
		text = binary.AppendUvarint(text, uint64(action.Index))
		for _, value := range action.Vector {
			text = binary.LittleEndian.AppendUint64(text, math.Float64bits(value))
		}
	}
	return sha256.Sum256(text)
}

// episode is a plan as it was carried out, up to the failure.
type episode struct {
	plan
	// trace has the observation and the measurements after the reset and after each step.
	trace []float64
	// complexity orders episodes, by its first number that differs.
	complexity []float64
}

func (e *episode) moment(spec *env.Spec, step int) cases.Moment {
	observed, width := len(spec.Observation), len(spec.Observation)+len(spec.Measurements)
	row := e.trace[step*width:][:width]
	return cases.Moment{Observation: row[:observed], Measurements: row[observed:]}
}

func (e *episode) asCase(original *cases.Case, spec *env.Spec) *cases.Case {
	c := *original
	c.SystemName, c.SystemVersion, c.Risk = spec.Name, spec.Version, spec.Failures[slices.Index(spec.FailureNames(), c.Failure)].Risk
	c.Start, c.Actions, c.ActionNames, c.Trace = map[string]float64{}, nil, map[int]string{}, []cases.Moment{e.moment(spec, 0)}
	// What was said of the old steps does not hold for the new.
	c.Fields, c.Labels, c.Exact = cases.FieldsOf(spec), nil, false
	maps.Copy(c.Start, e.start)
	for i, action := range e.actions {
		c.Take(spec, action)
		c.Trace = append(c.Trace, e.moment(spec, i+1))
	}
	return &c
}

// manner says what to do at an action that the mask forbids.
type manner bool

const (
	asWritten manner = false
	// skipIllegal lets an edit take along the steps that depended on it, as a repair does on its fault.
	skipIllegal manner = true
)

type player struct {
	ctx     context.Context
	spec    *env.Spec
	solo    *env.Solo
	seed    int64
	failure env.Failure
	order   *order

	effort, spent int64
	spend         func(steps int64)
	// undecided means that some edit was lost however often it was played.
	undecided bool

	// These describe the latest episode.
	state        *env.State
	taken        []env.Action
	trace, costs []float64
}

func newPlayer(ctx context.Context, game env.Game, c *cases.Case, options Options) *player {
	spec := game.Spec()
	return &player{
		ctx: ctx, spec: spec, solo: env.NewSolo(game, 0), seed: c.Seed, order: newOrder(spec), effort: options.Effort, spend: options.Spend,
		failure: env.Failure{Kind: slices.Index(spec.FailureNames(), c.Failure), Signature: c.Signature},
	}
}

// play returns the episode if it shows the failure, and else nil. A lost one gets a second chance.
func (p *player) play(of plan, m manner) (*episode, error) {
	failed, err := p.once(of, m)
	if errors.Is(err, env.ErrLost) {
		failed, err = p.once(of, m)
	}
	if err != nil || !failed {
		return nil, err
	}
	played := plan{of.start, slices.Clone(p.taken)}
	return &episode{played, slices.Clone(p.trace), p.order.complexity(played, p.costs)}, nil
}

func (p *player) once(of plan, m manner) (failed bool, err error) {
	if err := p.ctx.Err(); err != nil {
		return false, err
	} else if p.effort > 0 && p.spent+int64(len(of.actions)) > p.effort {
		return false, errCapped
	}
	p.taken, p.trace, p.costs = p.taken[:0], p.trace[:0], p.costs[:0]
	err = p.arrive(p.solo.Reset(env.Start{Seed: p.seed, Values: of.start}))
	for i := 0; i < len(of.actions) && err == nil && !failed && p.state.End == env.Running; i++ {
		if action := of.actions[i]; p.state.Allows(action) {
			p.taken, p.costs = append(p.taken, action), append(p.costs, p.order.cost(p.state, action))
			err = p.arrive(p.solo.Step(action))
			failed = err == nil && slices.ContainsFunc(p.state.Failures, p.isSought)
		} else if m == asWritten {
			break
		}
	}
	if p.spent += int64(len(p.taken)); p.spend != nil {
		p.spend(int64(len(p.taken)))
	}
	return failed, err
}

func (p *player) arrive(state *env.State, err error) error {
	if err == nil {
		p.state, p.trace = state, append(append(p.trace, state.Observation...), state.Measurements...)
	}
	return err
}

func (p *player) isSought(f env.Failure) bool {
	return f.Kind == p.failure.Kind && (p.failure.Signature == "" || f.Signature == p.failure.Signature)
}
