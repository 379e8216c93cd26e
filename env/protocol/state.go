package protocol

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// stateReply answers reset or step. Values stay raw so that a bad one can be
// named, and so that a part that hello did not declare can be ignored.
type stateReply struct {
	envelope
	Observation   []json.RawMessage `json:"observation"`
	Measurements  []json.RawMessage `json:"measurements"`
	Mask          []json.RawMessage `json:"mask"`
	Probabilities json.RawMessage   `json:"probabilities"`

	Terminated   json.RawMessage `json:"terminated"`
	Truncated    json.RawMessage `json:"truncated"`
	Failure      json.RawMessage `json:"failure"`
	Signature    json.RawMessage `json:"signature"`
	Failures     json.RawMessage `json:"failures"`
	Reward       json.RawMessage `json:"reward"`
	SystemAction json.RawMessage `json:"system_action"`
	Labels       json.RawMessage `json:"labels"`
	Signals      json.RawMessage `json:"signals"`
}

type failureReport struct {
	Name      json.RawMessage `json:"name"`
	Signature json.RawMessage `json:"signature"`
}

// StateDecoder turns one system's replies into states, which must have been cleared.
type StateDecoder struct {
	spec                            *env.Spec
	failures, labels, systemActions vocabulary
	sample                          []env.Field
	// reply is one of the two. They are apart because encoding/json would write into the line that plain points at.
	reply       *stateReply
	plain, full stateReply
}

// NewStateDecoder returns a decoder for the system that declared spec.
func NewStateDecoder(spec *env.Spec) *StateDecoder {
	d := &StateDecoder{
		spec:          spec,
		failures:      newVocabulary("failure", spec.FailureNames()),
		labels:        newVocabulary("label", spec.Labels),
		systemActions: newVocabulary("system action", spec.SystemActions),
	}
	for _, name := range slices.Concat([]string{"time"}, spec.Signals) {
		d.sample = append(d.sample, env.Unbounded(name))
	}
	return d
}

// DecodeReset reads the reply to reset or observe.
func (d *StateDecoder) DecodeReset(line []byte, id int64, out *env.State) error {
	if err := d.decodeView(line, id, out); err != nil {
		return err
	}
	return cmp.Or(d.decodeSignals(out), out.Check(d.spec))
}

// DecodeStep reads the reply to step.
func (d *StateDecoder) DecodeStep(line []byte, id int64, out *env.State) error {
	if err := d.decodeView(line, id, out); err != nil {
		return err
	}
	return cmp.Or(
		d.decodeEnd(out), d.decodeFailures(out), d.decodeReward(out),
		d.decodeSystemAction(out), d.decodeLabels(out), d.decodeSignals(out), out.Check(d.spec),
	)
}

func (d *StateDecoder) read(line []byte, id int64) error {
	if d.reply = &d.plain; d.plain.scanPlain(line) {
		return d.plain.check(id)
	}
	d.reply, d.full = &d.full, stateReply{Observation: d.full.Observation[:0], Measurements: d.full.Measurements[:0]}
	return decodeReply(line, id, d.reply)
}

// decodeView reads what the tester sees: observation, measurements, probabilities and mask.
func (d *StateDecoder) decodeView(line []byte, id int64, out *env.State) (err error) {
	if err := d.read(line, id); err != nil {
		return err
	}
	reply := d.reply
	if len(reply.Observation) == 0 {
		return fmt.Errorf("%s has no observation", Quote(string(line)))
	}
	if out.Observation, err = appendValues(out.Observation[:0], "observation", reply.Observation, d.spec.Observation); err != nil {
		return err
	}
	if out.Measurements, err = appendValues(out.Measurements[:0], "measurements", reply.Measurements, d.spec.Measurements); err != nil {
		return err
	}
	if err := d.decodeProbabilities(out); err != nil {
		return err
	}
	if reply.Mask == nil {
		return nil
	}
	if len(reply.Mask) != len(out.Mask) {
		return fmt.Errorf("the mask has %d entries, but the system declared %d named actions", len(reply.Mask), len(out.Mask))
	}
	for i, value := range reply.Mask {
		var ok bool
		if out.Mask[i], ok = parseFlag(value); !ok {
			return fmt.Errorf("the mask entry of action %q is %s; it must be true or false", d.spec.Actions.Names[i], describe(value))
		}
	}
	return nil
}

// decodeProbabilities leaves none if there are none, which only a state that has ended may do.
func (d *StateDecoder) decodeProbabilities(out *env.State) error {
	if !d.spec.Actions.Markov {
		return nil
	}
	out.Probabilities = out.Probabilities[:0]
	return decodePart("probabilities", d.reply.Probabilities, &out.Probabilities)
}

func (d *StateDecoder) decodeEnd(out *env.State) error {
	terminated, terminatedOK := parseFlag(d.reply.Terminated)
	truncated, truncatedOK := parseFlag(d.reply.Truncated)
	switch {
	case !terminatedOK:
		return fmt.Errorf("terminated is %s; it must be true or false", describe(d.reply.Terminated))
	case !truncatedOK:
		return fmt.Errorf("truncated is %s; it must be true or false", describe(d.reply.Truncated))
	case terminated:
		out.End = env.Terminated
	case truncated:
		out.End = env.Truncated
	}
	return nil
}

func (d *StateDecoder) decodeFailures(out *env.State) error {
	var reports []failureReport
	if !unset(d.reply.Failure) {
		reports = append(reports, failureReport{Name: d.reply.Failure, Signature: d.reply.Signature})
	}
	if !absent(d.reply.Failures) {
		var several []failureReport
		if err := decodePart("failures", d.reply.Failures, &several); err != nil {
			return err
		}
		reports = append(reports, several...)
	}
	for _, report := range reports {
		kind, err := d.failures.find(report.Name)
		if err != nil {
			return err
		}
		failure := env.Failure{Kind: kind, Signature: whiteSpace.ReplaceAllString(Printable(asText(report.Signature)), " ")}
		if !slices.Contains(out.Failures, failure) {
			out.Failures = append(out.Failures, failure)
		}
	}
	return nil
}

func (d *StateDecoder) decodeReward(out *env.State) error {
	if !d.spec.Rewarded || len(d.reply.Reward) == 0 {
		return nil
	}
	var ok bool
	if out.Reward, ok = parseNumber(d.reply.Reward); !ok {
		return fmt.Errorf("the reward is %s; it must be a finite number", describe(d.reply.Reward))
	}
	return nil
}

func (d *StateDecoder) decodeSystemAction(out *env.State) (err error) {
	if len(d.spec.SystemActions) > 0 && !unset(d.reply.SystemAction) {
		out.SystemAction, err = d.systemActions.find(d.reply.SystemAction)
	}
	return err
}

func (d *StateDecoder) decodeLabels(out *env.State) error {
	if len(d.spec.Labels) == 0 {
		return nil
	}
	var names []json.RawMessage
	if err := decodePart("labels", d.reply.Labels, &names); err != nil {
		return err
	}
	for _, name := range names {
		label, err := d.labels.find(name)
		if err != nil {
			return err
		}
		out.Labels = append(out.Labels, label)
	}
	return nil
}

func (d *StateDecoder) decodeSignals(out *env.State) (err error) {
	if len(d.spec.Signals) == 0 {
		return nil
	}
	var samples [][]json.RawMessage
	if err := decodePart("signals", d.reply.Signals, &samples); err != nil {
		return err
	}
	for _, sample := range samples {
		if len(sample) != len(d.sample) {
			return fmt.Errorf("a sample of the signals has %d values; it needs a time and %d more", len(sample), len(d.spec.Signals))
		}
		if out.Signals, err = appendValues(out.Signals, "signals", sample, d.sample); err != nil {
			return err
		}
	}
	return nil
}

func appendValues(to []float64, what string, values []json.RawMessage, fields []env.Field) ([]float64, error) {
	if len(values) != len(fields) {
		return to, fmt.Errorf("%s has %d values, but the system declared %d", what, len(values), len(fields))
	}
	for i, value := range values {
		number, ok := parseNumber(value)
		if !ok {
			return to, fmt.Errorf("%s field %q is %s; it must be a finite number", what, fields[i].Name, describe(value))
		}
		to = append(to, number)
	}
	return to, nil
}
