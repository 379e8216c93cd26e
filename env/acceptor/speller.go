package acceptor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// What can be watched, besides single labels and fields.
const (
	Actions       = "actions"
	SystemActions = "system_actions"
	Labels        = "labels"
)

type source int

const (
	fromAction source = iota
	fromSystemAction
	fromLabels
	fromObservation
	fromMeasurement
)

// channel is one watched thing.
type channel struct {
	source source
	// symbols has the spelling of each action or label, and is empty for a label that is not watched.
	symbols [][]byte
	// A field is spelt as its prefix and its value.
	prefix string
	column int
}

// Speller turns a game's steps into symbols.
type Speller struct {
	channels []channel
	buffer   []byte
}

// NewSpeller spells what is watched, in that order. By default that is the tester's action and
// then the system's, as far as the game names them.
func NewSpeller(spec *env.Spec, watch []string) (*Speller, error) {
	s := &Speller{}
	if len(watch) == 0 {
		for _, name := range []string{Actions, SystemActions} {
			if c, err := newChannel(spec, name); err == nil {
				s.channels = append(s.channels, c)
			}
		}
	}
	for _, name := range watch {
		c, err := newChannel(spec, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		s.channels = append(s.channels, c)
	}
	if len(s.channels) == 0 {
		return nil, errors.New("the system names neither the tester's actions nor its own, so name the fields or labels to watch")
	}
	return s, nil
}

func newChannel(spec *env.Spec, name string) (channel, error) {
	var c channel
	var names []string
	switch name {
	case Actions:
		c.source, names = fromAction, spec.Actions.Names
	case SystemActions:
		c.source, names = fromSystemAction, spec.SystemActions
	case Labels:
		c.source, names = fromLabels, spec.Labels
	default:
		return namedChannel(spec, name)
	}
	if len(names) == 0 {
		return c, fmt.Errorf("the system has no named %s", name)
	}
	for _, name := range names {
		c.symbols = append(c.symbols, []byte(oneWord(name)))
	}
	return c, nil
}

func namedChannel(spec *env.Spec, name string) (channel, error) {
	if column := env.FieldIndex(spec.Observation, name); column >= 0 {
		return channel{source: fromObservation, prefix: oneWord(name) + "=", column: column}, nil
	}
	if column := env.FieldIndex(spec.Measurements, name); column >= 0 {
		return channel{source: fromMeasurement, prefix: oneWord(name) + "=", column: column}, nil
	}
	if label := slices.Index(spec.Labels, name); label >= 0 {
		c := channel{source: fromLabels, symbols: make([][]byte, len(spec.Labels))}
		c.symbols[label] = []byte(oneWord(name))
		return c, nil
	}
	known := slices.Concat([]string{Actions, SystemActions, Labels}, env.FieldNames(spec.Observation), env.FieldNames(spec.Measurements), spec.Labels)
	return channel{}, fmt.Errorf("the system reports no %q; %s", name, setting.Suggest(name, known))
}

func oneWord(name string) string { return strings.Join(strings.Fields(name), "_") }

// NeedsLabels reports whether any label is watched.
func (s *Speller) NeedsLabels() bool {
	return slices.ContainsFunc(s.channels, func(c channel) bool { return c.source == fromLabels })
}

// Spell emits the symbols of a step whose state has passed [env.State.Check]. Each is valid only during the call.
func (s *Speller) Spell(action int, state *env.State, emit func(symbol []byte)) {
	for i := range s.channels {
		switch c := &s.channels[i]; c.source {
		case fromAction:
			emit(c.symbols[action])
		case fromSystemAction:
			if state.SystemAction >= 0 {
				emit(c.symbols[state.SystemAction])
			}
		case fromLabels:
			for _, label := range state.Labels {
				if len(c.symbols[label]) > 0 {
					emit(c.symbols[label])
				}
			}
		case fromObservation:
			emit(s.reading(c, state.Observation[c.column]))
		case fromMeasurement:
			emit(s.reading(c, state.Measurements[c.column]))
		}
	}
}

func (s *Speller) reading(c *channel, value float64) []byte {
	// Adding zero turns -0 into 0.
	s.buffer = strconv.AppendFloat(append(s.buffer[:0], c.prefix...), value+0, 'f', -1, 64)
	return s.buffer
}

// Check returns an error for the first symbol that no step could be spelt with.
func (s *Speller) Check(symbols []string) error {
	var known []string
	for _, c := range s.channels {
		for _, symbol := range c.symbols {
			if len(symbol) > 0 {
				known = append(known, string(symbol))
			}
		}
	}
	for _, symbol := range symbols {
		isReading := func(c channel) bool {
			text, has := strings.CutPrefix(symbol, c.prefix)
			value, err := strconv.ParseFloat(text, 64)
			return c.prefix != "" && has && err == nil && string(s.reading(&c, value)) == symbol
		}
		if !slices.Contains(known, symbol) && !slices.ContainsFunc(s.channels, isReading) {
			advice := "watch its field, or write the value in its shortest form"
			if !strings.Contains(symbol, "=") && len(known) > 0 {
				advice = setting.Suggest(symbol, known)
			}
			return fmt.Errorf("has the symbol %q, which nothing that is watched can give; %s", symbol, advice)
		}
	}
	return nil
}
