package protocol

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
)

// StateEncoder writes what a [StateDecoder] reads. Its methods append keys to an open object.
type StateEncoder struct {
	// OmitSignals leaves out what is often most of a reply.
	OmitSignals bool

	spec                            *env.Spec
	failures, labels, systemActions [][]byte
}

// NewStateEncoder returns an encoder for the states of a game.
func NewStateEncoder(spec *env.Spec) *StateEncoder {
	return &StateEncoder{spec: spec, failures: quoteAll(spec.FailureNames()), labels: quoteAll(spec.Labels), systemActions: quoteAll(spec.SystemActions)}
}

func quoteAll(names []string) (quoted [][]byte) {
	for _, name := range names {
		quoted = append(quoted, AppendString(nil, name))
	}
	return quoted
}

// AppendString appends text as a JSON string.
func AppendString(to []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // Any string will do.
	return append(to, quoted...)
}

// AppendView appends the reply to reset.
func (e *StateEncoder) AppendView(to []byte, state *env.State) []byte {
	to = AppendList(append(to, `"observation":`...), state.Observation, appendNumber)
	if len(state.Measurements) > 0 {
		to = AppendList(append(to, `,"measurements":`...), state.Measurements, appendNumber)
	}
	if slices.Contains(state.Mask, false) {
		to = AppendList(append(to, `,"mask":`...), state.Mask, strconv.AppendBool)
	}
	if e.spec.Actions.Markov && state.End == env.Running {
		to = AppendList(append(to, `,"probabilities":`...), state.Probabilities, appendNumber)
	}
	return to
}

// AppendStep appends the reply to step. Novel says which of the failures are new.
func (e *StateEncoder) AppendStep(to []byte, state *env.State, reward float64, novel []bool) []byte {
	to = appendNumber(append(e.AppendView(to, state), `,"reward":`...), reward)
	switch state.End {
	case env.Terminated:
		to = append(to, `,"terminated":true`...)
	case env.Truncated:
		to = append(to, `,"truncated":true`...)
	}
	if len(state.Failures) > 0 {
		to = AppendList(append(to, `,"failures":`...), state.Failures, func(to []byte, failure env.Failure) []byte {
			to = append(append(to, `{"name":`...), e.failures[failure.Kind]...)
			to = AppendString(append(to, `,"signature":`...), failure.Signature)
			to, novel = strconv.AppendBool(append(to, `,"new":`...), novel[0]), novel[1:]
			return append(to, '}')
		})
	}
	if state.SystemAction >= 0 {
		to = append(append(to, `,"system_action":`...), e.systemActions[state.SystemAction]...)
	}
	if len(state.Labels) > 0 {
		to = AppendList(append(to, `,"labels":`...), state.Labels, func(to []byte, label int) []byte { return append(to, e.labels[label]...) })
	}
	if len(state.Signals) > 0 && !e.OmitSignals {
		to = append(to, `,"signals":[`...)
		for sample := range slices.Chunk(state.Signals, len(e.spec.Signals)+1) {
			to = append(AppendList(to, sample, appendNumber), ',')
		}
		to[len(to)-1] = ']'
	}
	return to
}

// AppendList appends items as a JSON list.
func AppendList[T any](to []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	to = append(to, '[')
	for i, item := range items {
		if i > 0 {
			to = append(to, ',')
		}
		to = appendItem(to, item)
	}
	return append(to, ']')
}

// appendNumber writes the fewest digits that read back as the same number.
func appendNumber(to []byte, number float64) []byte {
	return strconv.AppendFloat(to, number, 'g', -1, 64)
}
