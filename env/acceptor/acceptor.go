// Package acceptor makes a passive oracle of a finite automaton: around any game, it reads each
// episode as a trace, and a rejected one is a failure. An unknown one never is.
package acceptor

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/model/dfa"
)

const (
	// Key is the config's section, under which errors are blamed.
	Key = "learned_oracles"
	// MaxCount is the most automata on one game.
	MaxCount = 32
)

// Config names an automaton that judges every episode.
type Config struct {
	Name  string   `yaml:"name" help:"names its failure"`
	File  string   `yaml:"file" path:"true" help:"the automaton in DOT, as from 'gauntlet model learn'"`
	Watch []string `yaml:"watch" help:"what a step's symbols are, in order: actions, system_actions, labels, or a label's or a field's name; by default the first two"`
	Risk  *float64 `yaml:"risk" above:"0" max:"1e30" help:"how much a rejection matters; 1 if left out"`
}

// With returns the game with a failure for each automaton, after the system's own. A rejection
// is reported once, when it is certain, and does not end the episode. The game's version tells
// the automata too, so that a run cannot be resumed with others.
func With(inner env.Game, configs []Config) (env.Game, error) {
	if len(configs) == 0 {
		return inner, nil
	}
	if len(configs) > MaxCount {
		return nil, setting.Errorf(Key, "there are %d; the limit is %d", len(configs), MaxCount)
	}
	spec, digest := *inner.Spec(), sha256.New()
	spec.Failures = slices.Clone(spec.Failures)
	g := &game{Game: inner, spec: &spec}
	for i, config := range configs {
		o, err := newOracle(config, &spec, inner.Lanes())
		if err != nil {
			return nil, setting.Under(setting.Path(Key, i), err)
		}
		g.oracles = append(g.oracles, o)
		spec.Failures = append(spec.Failures, env.FailureKind{Name: config.Name, Risk: *cmp.Or(config.Risk, new(1.0))})
		digest.Write(o.automaton.Graph().Marshal())
	}
	spec.Version = strings.TrimSpace(fmt.Sprintf("%s oracles %x", spec.Version, digest.Sum(nil)[:6]))
	return g, nil
}

func newOracle(config Config, spec *env.Spec, lanes int) (*oracle, error) {
	switch {
	case strings.TrimSpace(config.Name) == "" || config.File == "":
		return nil, setting.Errorf("", "needs a name and a file")
	case slices.Contains(spec.FailureNames(), config.Name):
		return nil, setting.Errorf("name", "%q already names a failure; choose another name", config.Name)
	}
	if err := setting.CheckName("name", config.Name); err != nil {
		return nil, err
	}
	speller, err := NewSpeller(spec, config.Watch)
	if err != nil {
		return nil, setting.Errorf("watch", "%v", err)
	}
	automaton, err := dfa.Read(config.File)
	if err == nil {
		err = speller.Check(automaton.Symbols)
	}
	if err != nil {
		return nil, setting.Errorf("file", "%v", err)
	}
	return &oracle{
		automaton: automaton, speller: speller, kind: len(spec.Failures), numbers: env.Positions(automaton.Symbols),
		cursors: make([]cursor, lanes), signatures: map[cursor]string{},
	}, setting.Check(config)
}

// Doubts has a warning for each automaton that could not judge some of the episodes played on a
// game from [With].
func Doubts(played env.Game) (warnings []string) {
	if g, ok := played.(*game); ok {
		for _, o := range g.oracles {
			if o.unknown > 0 {
				warnings = append(warnings, fmt.Sprintf("%q gave the verdict unknown to %d of %d finished episodes; learn it from more traces, or check what it watches",
					g.spec.Failures[o.kind].Name, o.unknown, o.finished))
			}
		}
	}
	return warnings
}
