// Package process plays against a system that runs as another program and speaks
// the process protocol: one JSON object a line on its standard input and output.
// docs/protocol.md is the reference.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Open starts one copy of the system for each lane. Once ctx is cancelled, calls
// on the game return its error; the caller must still close the game.
func Open(ctx context.Context, config Config, lanes int) (env.Game, error) {
	if lanes < 1 {
		return nil, fmt.Errorf("a game needs at least one lane, not %d", lanes)
	}
	program, err := config.findProgram()
	if err != nil {
		return nil, err
	}
	copies, specs, errs := make([]env.Lane, lanes), make([]*env.Spec, lanes), make([]error, lanes)
	var starting sync.WaitGroup
	for i := range lanes {
		lane := &lane{ctx: ctx, config: config, program: program, outlet: newPlainOutlet}
		if lanes == 1 {
			lane.outlet = newLoneOutlet
		}
		copies[i] = lane
		starting.Go(func() {
			errs[i] = lane.start()
			specs[i] = lane.spec
		})
	}
	starting.Wait()

	// If the first lane has no spec, the game serves only to close them all.
	game := &game{Game: env.Parallel(cmp.Or(specs[0], &env.Spec{}), copies...), restarts: config.Restarts}
	err = cmp.Or(errs...)
	for _, spec := range specs[1:] {
		if err == nil {
			err = sameHello(specs[0], spec)
		}
	}
	if err != nil {
		return nil, errors.Join(err, game.Close())
	}
	if horizon := game.Spec().Horizon; horizon > 0 {
		return env.WithHorizon(game, horizon), nil
	}
	return game, nil
}

// game bounds the restarts. It counts losses after all lanes have moved, so that
// the one that ends the run does not depend on scheduling.
type game struct {
	env.Game
	// mutex lets goroutines play a lane each.
	mutex            sync.Mutex
	restarts, losses int
	exhausted        error
}

func (g *game) Reset(lanes []int, starts []env.Start, out []env.State) error {
	if err := g.countLosses(nil, nil); err != nil {
		return err
	}
	if err := g.Game.Reset(lanes, starts, out); err != nil {
		return err
	}
	return g.countLosses(lanes, out)
}

func (g *game) Step(lanes []int, actions []env.Action, out []env.State) error {
	if err := g.countLosses(nil, nil); err != nil {
		return err
	}
	if err := g.Game.Step(lanes, actions, out); err != nil {
		return err
	}
	return g.countLosses(lanes, out)
}

func (g *game) countLosses(lanes []int, out []env.State) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, lane := range lanes {
		if out[lane].End != env.Lost {
			continue
		}
		if g.losses++; g.losses > g.restarts {
			g.exhausted = fmt.Errorf("no restarts are left (%d allowed): %s", g.restarts, out[lane].Cause)
			break
		}
	}
	return g.exhausted
}

// sameHello names the first part in which two copies of a system differ.
func sameHello(first, other *env.Spec) error {
	for field, value := range reflect.ValueOf(*first).Fields() {
		if !reflect.DeepEqual(value.Interface(), reflect.ValueOf(*other).FieldByIndex(field.Index).Interface()) {
			return fmt.Errorf("two starts of the system answered hello differently, in %q; all must declare the same", setting.JSONKey(field))
		}
	}
	return nil
}
