package process

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Controller closes the loop around a plant that has no controller of its own.
type Controller struct {
	// Version tells this controller from others, and joins the system's version.
	Version string
	// Decide takes the latest observation followed by the measurements.
	Decide func(seen []float64) (env.Action, error)
}

// NewController makes one lane's controller, for a plant that takes these controls.
type NewController func(spec *env.Spec, controls env.Actions) (Controller, error)

// closedLoop is a lane's controller and what it last saw. A nil one controls nothing.
type closedLoop struct {
	Controller
	finite bool
	width  int
	seen   []float64
}

// closeLoop matches the config's controller with the plant's declaration.
func (c Config) closeLoop(spec *env.Spec, hello []byte) (*closedLoop, error) {
	controls, err := protocol.DecodeControl(hello)
	switch {
	case err != nil:
		return nil, setting.Errorf("controller", "the system's reply to hello is invalid: %v", err)
	case c.NewController == nil && controls == nil:
		return nil, nil
	case c.NewController == nil:
		return nil, setting.Errorf("controller", `is required, since the system declares "control"; write controller: {file: FILE.onnx}`)
	case controls == nil:
		return nil, setting.Errorf("controller", `the system would ignore it, since it does not declare "control" in hello`)
	}
	controller, err := c.NewController(spec, *controls)
	return &closedLoop{Controller: controller, finite: controls.Finite(), width: len(spec.Observation) + len(spec.Measurements)}, err
}

func (c *closedLoop) see(state *env.State) {
	if c != nil {
		c.seen = append(append(c.seen[:0], state.Observation...), state.Measurements...)
	}
}

// control is what the next step's request carries.
func (c *closedLoop) control() (any, error) {
	if c == nil {
		return nil, nil
	}
	if len(c.seen) != c.width {
		return nil, errors.New("a step came before any reset")
	}
	action, err := c.Decide(c.seen)
	switch {
	case err != nil:
		return nil, env.Breach{Cause: fmt.Errorf("the controller has no answer to %v: %w", c.seen[:min(len(c.seen), 16)], err)}
	case c.finite:
		return action.Index, nil
	}
	return action.Vector, nil
}

// loopSnapshot adds what the controller will act on to the plant's snapshot.
type loopSnapshot struct {
	Plant json.RawMessage `json:"plant"`
	Seen  []float64       `json:"seen"`
}

func (c *closedLoop) pack(plant []byte) ([]byte, error) {
	if c == nil {
		return plant, nil
	}
	return json.Marshal(loopSnapshot{plant, c.seen})
}

// unpack returns the plant's snapshot, or nothing if the whole is damaged.
func (c *closedLoop) unpack(snapshot []byte) []byte {
	if c == nil {
		return snapshot
	}
	var whole loopSnapshot
	if json.Unmarshal(snapshot, &whole) != nil {
		return nil
	}
	c.seen = whole.Seen
	return whole.Plant
}
