package scenario

import "errors"

// System is a real system under test, which takes the place of a model's handlers.
// [Model.Connect] makes a game of a model and one System for each lane. A System may
// also implement env.Logger and io.Closer.
type System interface {
	// Reset begins an episode. What its reply leaves out starts at the model's init.
	Reset(seed int64) (Reply, error)
	Call(call Call) (Reply, error)
}

// Call is a model's call statement. Values are float64, bool or string.
type Call struct {
	Name string `json:"name"`
	Args []any  `json:"args,omitempty"`
	// Context has the features, variables and stimulus machines by name, but no adaptation machine.
	Context map[string]any `json:"context"`
}

// Reply is a system's answer.
type Reply struct {
	// Values sets variables of the sut section, named without "sut.". The others keep their values.
	Values map[string]any `json:"values,omitempty"`
	// Events are queued as if the model had emitted them.
	Events []string `json:"events,omitempty"`
	// Rejected means that the system could not do as told, which is the failure "rejected".
	Rejected bool `json:"rejected,omitempty"`
}

// ErrLost is what a [System] wraps in an error that costs only the episode. Any other error ends the run.
var ErrLost = errors.New("the episode is lost")
