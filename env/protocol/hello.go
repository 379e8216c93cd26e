package protocol

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const defaultRisk = 1

// helloReply is a spec, with looser types shadowing some of its fields.
type helloReply struct {
	envelope
	env.Spec
	Protocol json.RawMessage `json:"protocol"`
	Version  json.RawMessage `json:"version"`
	Horizon  float64         `json:"horizon"`
	Failures []struct {
		Name string   `json:"name"`
		Risk *float64 `json:"risk"`
	} `json:"failures"`
	// Fields are decoded apart, so that an error can say which list it is in.
	Observation  json.RawMessage `json:"observation"`
	Measurements json.RawMessage `json:"measurements"`
}

// DecodeHello reads and validates a declaration.
func DecodeHello(line []byte, id int64) (*env.Spec, error) {
	var hello helloReply
	err := decodeReply(dropInfinities(line), id, &hello)
	// Another version may well have other types, so it is the better complaint.
	if !absent(hello.Protocol) && !isNumber(hello.Protocol, Version) {
		return nil, fmt.Errorf("it speaks protocol version %s, and this Gauntlet speaks version %d", Quote(asText(hello.Protocol)), Version)
	}
	if err != nil {
		return nil, err
	}
	if absent(hello.Protocol) {
		return nil, fmt.Errorf(`%s lacks "protocol":%d`, Quote(string(line)), Version)
	}
	return hello.spec()
}

// dropInfinities makes no bound of an infinite one.
func dropInfinities(line []byte) []byte {
	tidied := ReplaceNonFinite(line, func(word string) string {
		if strings.Contains(strings.ToLower(word), "inf") {
			return "null"
		}
		return word
	})
	if !json.Valid(tidied) {
		return line
	}
	return tidied
}

// Observes reports whether a valid declaration offers the op observe.
func Observes(line []byte) bool {
	var hello struct {
		Observes json.RawMessage `json:"observes"`
	}
	_ = json.Unmarshal(QuoteNonFinite(line), &hello)
	observes, _ := parseFlag(hello.Observes)
	return observes
}

func (h *helloReply) spec() (*env.Spec, error) {
	spec := h.Spec
	// Only Gauntlet's own wrappers set these.
	spec.Budgeted, spec.Derived = false, 0
	if err := decodePart("observation", h.Observation, &spec.Observation); err != nil {
		return nil, err
	}
	if err := decodePart("measurements", h.Measurements, &spec.Measurements); err != nil {
		return nil, err
	}
	if h.Horizon != math.Trunc(h.Horizon) || math.Abs(h.Horizon) > math.MaxInt32 {
		return nil, fmt.Errorf("the horizon is %v; it must be a whole number from 1 to %d", h.Horizon, env.MaxHorizon)
	}
	spec.Version, spec.Horizon = asText(h.Version), int(h.Horizon)
	for _, failure := range h.Failures {
		kind := env.FailureKind{Name: failure.Name, Risk: defaultRisk}
		if failure.Risk != nil {
			kind.Risk = *failure.Risk
		}
		spec.Failures = append(spec.Failures, kind)
	}
	if err := checkPrintable(&spec); err != nil {
		return nil, err
	}
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	return &spec, nil
}

// checkPrintable lets the rest of Gauntlet show declared names as they are.
func checkPrintable(spec *env.Spec) error {
	names := slices.Concat(
		[]string{spec.Name, spec.Version}, spec.FailureNames(), spec.Actions.Names,
		env.FieldNames(slices.Concat(spec.Observation, spec.Measurements, spec.Actions.Box)),
		spec.SystemActions, spec.Labels, spec.Signals, spec.Mutants,
	)
	for _, field := range spec.Start {
		names = append(names, field.Name)
	}
	for _, need := range spec.Needs {
		names = append(names, need.Name)
	}
	for _, name := range names {
		if setting.CheckName("name", name) != nil {
			return fmt.Errorf("the name %s holds a control character", Quote(name))
		}
	}
	return nil
}

// decodePart decodes the value of one key, if it is there.
func decodePart(key string, value json.RawMessage, into any) error {
	if absent(value) {
		return nil
	}
	return wordTypeError(key, json.Unmarshal(value, into))
}
