package env

import (
	"sync"
)

// Parallel makes a game of lanes that are stepped at the same time, which pays
// when they wait on other processes. Results are those of [Batch].
func Parallel(spec *Spec, lanes ...Lane) Game {
	game := &parallel{batch: *newBatch(spec, lanes), errs: make([]error, len(lanes))}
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
