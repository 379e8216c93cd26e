package env

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Batch makes a game of lanes that are stepped one after another.
func Batch(spec *Spec, lanes ...Lane) Game { return newBatch(spec, lanes) }

// Copies is [Batch] over count lanes from newLane.
func Copies(spec *Spec, count int, newLane func() Lane) Game {
	lanes := make([]Lane, count)
	for i := range lanes {
		lanes[i] = newLane()
	}
	return Batch(spec, lanes...)
}

// order is a reset if it has starts, else a step.
type order struct {
	starts  []Start
	actions []Action
	out     []State
}

type batch struct {
	spec    *Spec
	lanes   []Lane
	mutants map[string]int
}

func newBatch(spec *Spec, lanes []Lane) *batch {
	return &batch{spec: spec, lanes: lanes, mutants: Positions(spec.Mutants)}
}

func (b *batch) Spec() *Spec { return b.spec }
func (b *batch) Lanes() int  { return len(b.lanes) }

func (b *batch) Reset(lanes []int, starts []Start, out []State) error {
	return b.moveEach(lanes, order{starts: starts, out: out})
}

func (b *batch) Step(lanes []int, actions []Action, out []State) error {
	return b.moveEach(lanes, order{actions: actions, out: out})
}

func (b *batch) moveEach(lanes []int, o order) error {
	for _, lane := range lanes {
		if err := b.move(lane, o); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) move(lane int, o order) error {
	out := &o.out[lane]
	out.Clear()
	if o.starts != nil {
		return b.lanes[lane].Reset(o.starts[lane], out)
	}
	return b.lanes[lane].Step(o.actions[lane], out)
}

func (b *batch) Snapshot(lane int) ([]byte, error) {
	if snapshotter, ok := b.lanes[lane].(Snapshotter); ok && b.spec.Snapshots {
		return snapshotter.Snapshot()
	}
	return nil, errors.ErrUnsupported
}

func (b *batch) Restore(lane int, snapshot []byte) error {
	if snapshotter, ok := b.lanes[lane].(Snapshotter); ok && b.spec.Snapshots {
		return snapshotter.Restore(snapshot)
	}
	return errors.ErrUnsupported
}

func (b *batch) Configure(lane int, configuration Configuration) error {
	configurer, ok := b.lanes[lane].(Configurer)
	if !ok || !b.spec.Learns && len(b.spec.Mutants) == 0 {
		return errors.ErrUnsupported
	}
	for _, name := range configuration.Mutants {
		if _, declared := b.mutants[name]; !declared {
			return fmt.Errorf("there is no mutant %q; %s", name, setting.Suggest(name, b.spec.Mutants))
		}
	}
	return configurer.Configure(configuration)
}

func (b *batch) Log(lane int) string {
	if logger, ok := b.lanes[lane].(Logger); ok {
		return logger.Log()
	}
	return ""
}

// Close closes all lanes at once, since each may wait for a process to exit.
func (b *batch) Close() error {
	errs := make([]error, len(b.lanes))
	var closing sync.WaitGroup
	for i, lane := range b.lanes {
		if closer, ok := lane.(io.Closer); ok {
			closing.Go(func() { errs[i] = closer.Close() })
		}
	}
	closing.Wait()
	return errors.Join(errs...)
}
