package criticality

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/model/automata"
)

// reference composes a config by names, with every kind of fault, and solves it by value
// iteration. It shares no code with the product.
type reference struct {
	automata.Config
	steps map[string][]referenceStep
	risk  map[string]float64
}

type referenceState struct {
	at map[string]string
	// late has the delayed message for each component that is to get it.
	late map[string]string
}

type referenceStep struct {
	parts map[string]string
	to    string
}

func (r *reference) key(s referenceState) string {
	var words []string
	for _, c := range r.Components {
		words = append(words, s.at[c.Name]+"/"+s.late[c.Name])
	}
	return strings.Join(words, " ")
}

func reaction(c automata.Component, state, message string) (string, bool) {
	for _, t := range c.Transitions {
		if t.From == state && t.Receive == message {
			return t.To, true
		}
	}
	return state, false
}

// vocabulary lists what a component sends, or receives.
func vocabulary(c automata.Component, sent bool) (words []string) {
	for _, t := range c.Transitions {
		if word := map[bool]string{true: t.Send, false: t.Receive}[sent]; word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// fate is what becomes of a message.
type fate struct {
	suffix, message string
	late            bool
}

func faultyFates(message string, others []string) []fate {
	all := []fate{{" (lost)", "?", false}, {" (delayed)", message, true}}
	for _, other := range others {
		if other != message {
			all = append(all, fate{" as " + other, other, false})
		}
	}
	return all
}

func (r *reference) visit(s referenceState) string {
	key := r.key(s)
	if _, seen := r.risk[key]; seen {
		return key
	}
	r.risk[key] = 0
	final := false
	for _, score := range r.Scores {
		holds := true
		for name, state := range score.When {
			holds = holds && s.at[name] == state
		}
		if holds {
			r.risk[key], final = r.risk[key]-score.Score, final || score.Final
		}
	}
	if final {
		return key
	}
	if len(s.late) > 0 {
		r.add(s, referenceState{maps.Clone(s.at), nil}, nil)
	}
	for _, c := range r.Components {
		for _, t := range c.Transitions {
			if t.From == s.at[c.Name] && t.Receive == "" {
				r.decide(s, c, t)
			}
		}
	}
	return key
}

func (r *reference) decide(s referenceState, sender automata.Component, t automata.Transition) {
	play := func(sent fate, victim string, heard fate) {
		next := referenceState{maps.Clone(s.at), map[string]string{}}
		next.at[sender.Name] = t.To
		parts := map[string]string{sender.Name: sender.Name + " sends " + t.Send + sent.suffix}
		if t.Do != "" {
			parts[sender.Name] = sender.Name + " does " + t.Do
		}
		for _, c := range r.Components {
			_, ready := reaction(c, s.at[c.Name], sent.message)
			own := fate{"", sent.message, false}
			if c.Name == victim {
				own = heard
			}
			switch {
			case c.Name == sender.Name || !slices.Contains(vocabulary(c, false), sent.message):
			case sent.late:
				next.late[c.Name] = sent.message
			case ready && own.late:
				parts[c.Name], next.late[c.Name] = c.Name+" receives "+sent.message+own.suffix, own.message
			case ready:
				parts[c.Name] = c.Name + " receives " + sent.message + own.suffix
				next.at[c.Name], _ = reaction(c, s.at[c.Name], own.message)
			}
		}
		r.add(s, next, parts)
	}
	intact := fate{"", t.Send, false}
	if play(intact, "", intact); t.Do != "" {
		return
	}
	for _, sent := range faultyFates(t.Send, vocabulary(sender, true)) {
		play(sent, "", intact)
	}
	for _, c := range r.Components {
		if _, ready := reaction(c, s.at[c.Name], t.Send); ready && c.Name != sender.Name {
			for _, heard := range faultyFates(t.Send, vocabulary(c, false)) {
				play(intact, c.Name, heard)
			}
		}
	}
}

func (r *reference) add(s, next referenceState, parts map[string]string) {
	for _, c := range r.Components {
		if message, late := s.late[c.Name]; late {
			next.at[c.Name], _ = reaction(c, next.at[c.Name], message)
		}
	}
	step := referenceStep{parts, r.visit(next)}
	r.steps[r.key(s)] = append(r.steps[r.key(s)], step)
}

func newReference(config automata.Config) (r *reference, start string) {
	r = &reference{config, map[string][]referenceStep{}, map[string]float64{}}
	at := map[string]string{}
	for _, c := range config.Components {
		at[c.Name] = c.States[0]
	}
	return r, r.visit(referenceState{at: at})
}

// solve returns a component's values by state and own action, where "" stands by.
func (r *reference) solve(component string, discount float64) map[string]map[string]float64 {
	value, q := map[string]float64{}, map[string]map[string]float64{}
	for change := 1.0; change > 1e-9; {
		next := map[string]float64{}
		change = 0
		for state, steps := range r.steps {
			sums, counts := map[string]float64{}, map[string]float64{}
			for _, step := range steps {
				sums[step.parts[component]] += r.risk[step.to] + discount*value[step.to]
				counts[step.parts[component]]++
			}
			for action := range sums {
				sums[action] /= counts[action]
				next[state] = max(next[state], sums[action])
			}
			q[state], change = sums, max(change, math.Abs(next[state]-value[state]))
		}
		value = next
	}
	return q
}
