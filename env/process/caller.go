package process

import (
	"context"
	"errors"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

// Caller carries requests to a program that is not a whole game, such as the system under test
// of a scenario model. It starts the program, and starts it again after a loss, at the next reset.
type Caller struct {
	lane  lane
	greet decoder
}

// NewCaller starts the program. Each start's reply to hello goes to greet.
func NewCaller(ctx context.Context, config Config, greet func(line []byte, id int64) error) (*Caller, error) {
	program, err := config.findProgram()
	if err != nil {
		return nil, err
	}
	c := &Caller{lane: lane{ctx: ctx, config: config, program: program, outlet: newPlainOutlet}, greet: greet}
	if err := c.lane.launch(c.greet); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Ask sends a request and hands the reply to decode. If the program has crashed, hung or
// answered with an error, lost says so and err is nil.
func (c *Caller) Ask(r protocol.Request, decode func(line []byte, id int64) error) (lost string, err error) {
	if _, down := errors.AsType[loss](c.lane.down); down && r.Op == protocol.OpReset {
		err = c.lane.launch(c.greet)
	}
	if err == nil {
		err = c.lane.ask(r, c.lane.config.Timeout, decode)
	}
	if cause, down := errors.AsType[loss](err); down {
		return string(cause), nil
	}
	return "", err
}

// Log implements [env.Logger].
func (c *Caller) Log() string { return c.lane.Log() }

// Close ends the program.
func (c *Caller) Close() error { return c.lane.Close() }

// WithRestarts ends a game with an error once it has lost more episodes than that.
func WithRestarts(inner env.Game, restarts int) env.Game {
	return &game{Game: inner, restarts: restarts}
}
