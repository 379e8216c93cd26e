package env

import (
	"errors"
	"io"
	"sync"
)

// Batch makes a game of lanes that are stepped one after another.
func Batch(spec *Spec, lanes ...Lane) Game { return &batch{spec: spec, lanes: lanes} }

// Copies is [Batch] over count lanes from newLane.
func Copies(spec *Spec, count int, newLane func() Lane) Game {
	lanes := make([]Lane, count)
	for i := range lanes {
		lanes[i] = newLane()
	}
	return Batch(spec, lanes...)
}

// Parallel makes a game of lanes that are stepped at the same time, which pays
// when they wait on other processes. Results are those of [Batch].
func Parallel(spec *Spec, lanes ...Lane) Game {
	game := &parallel{batch: batch{spec: spec, lanes: lanes}, errs: make([]error, len(lanes))}
	for lane := range lanes {
		orders := make(chan order)
		game.orders = append(game.orders, orders)
		go func() {
			for order := range orders {
				game.errs[lane] = game.move(lane, order)
				game.moving.Done()
			}
		}()
	}
	return game
}

// order is a reset if it has starts, else a step.
type order struct {
	starts  []Start
	actions []Action
	out     []State
}

type batch struct {
	spec  *Spec
	lanes []Lane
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
	if configurer, ok := b.lanes[lane].(Configurer); ok && (b.spec.Learns || len(b.spec.Mutants) > 0) {
		return configurer.Configure(configuration)
	}
	return errors.ErrUnsupported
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

type parallel struct {
	batch
	orders []chan order
	errs   []error
	moving sync.WaitGroup
}

func (p *parallel) Reset(lanes []int, starts []Start, out []State) error {
	return p.moveAll(lanes, order{starts: starts, out: out})
}

func (p *parallel) Step(lanes []int, actions []Action, out []State) error {
	return p.moveAll(lanes, order{actions: actions, out: out})
}

func (p *parallel) moveAll(lanes []int, o order) error {
	if len(lanes) == 0 {
		return nil
	}
	p.moving.Add(len(lanes) - 1)
	for _, lane := range lanes[1:] {
		p.orders[lane] <- o
	}
	p.errs[lanes[0]] = p.move(lanes[0], o)
	p.moving.Wait()
	for _, lane := range lanes {
		if p.errs[lane] != nil {
			return p.errs[lane]
		}
	}
	return nil
}

func (p *parallel) Close() error {
	for _, orders := range p.orders {
		close(orders)
	}
	p.orders = nil
	return p.batch.Close()
}
