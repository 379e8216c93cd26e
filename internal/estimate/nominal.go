package estimate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// nominal is the distribution of the disturbances in the field, as someone has stated it.
type nominal struct {
	actions env.Actions
	// fields has one for each real-valued action.
	fields []field
	words  string
}

func newNominal(actions env.Actions, c *Config) (*nominal, error) {
	n := &nominal{actions: actions}
	switch {
	case actions.Finite() && len(c.Normal) > 0:
		return nil, setting.Errorf("normal", "applies to real-valued actions; give named ones probabilities")
	case actions.Finite():
		return n, n.stateFinite(c)
	case len(c.Probabilities) > 0:
		return nil, setting.Errorf("probabilities", "applies to named actions; real-valued ones are normal or uniform")
	}
	return n, n.stateReal(c)
}

func (n *nominal) stateFinite(c *Config) error {
	const slack = 1e-9
	a := &n.actions
	if len(c.Probabilities) == 0 && !c.Uniform {
		if n.words = "the probabilities that the system declares"; !a.Markov && len(a.Probabilities) == 0 {
			return setting.Errorf("probabilities", "the system does not say how likely its actions are in the field; state that in a config or with --set, as in {%q: 0.01}, or pass --uniform if all are equally likely", a.Names[0])
		}
		return nil
	}
	if err := known("probabilities", c.Probabilities, a.Names); err != nil {
		return err
	}
	left, others := 1.0, len(a.Names)-len(c.Probabilities)
	for _, name := range a.Names {
		left -= c.Probabilities[name]
	}
	switch {
	case left < -slack || left > slack && others == 0:
		return setting.Errorf("probabilities", "add up to %.10g, not to 1", 1-left)
	case left > slack && !c.Uniform:
		return setting.Errorf("probabilities", "add up to %.10g; name the other actions too, or pass --uniform to share the rest evenly among them", 1-left)
	case c.Uniform && len(c.Probabilities) > 0 && (others == 0 || left <= 0):
		return setting.Errorf("uniform", "would have no effect, since the probabilities leave nothing to share")
	}
	a.Markov, a.Probabilities = false, make([]float64, len(a.Names))
	for i, name := range a.Names {
		probability, named := c.Probabilities[name]
		if a.Probabilities[i] = probability; !named && c.Uniform {
			a.Probabilities[i] = left / float64(others)
		}
	}
	if n.words = "the probabilities in the config"; len(c.Probabilities) == 0 {
		n.words = "every legal action equally likely"
	}
	return nil
}

func (n *nominal) stateReal(c *Config) error {
	const listed = 8
	if err := known("normal", c.Normal, env.FieldNames(n.actions.Box)); err != nil {
		return err
	}
	if c.Uniform && len(c.Normal) == len(n.actions.Box) {
		return setting.Errorf("uniform", "would have no effect, since every action is normal")
	}
	var words []string
	for _, box := range n.actions.Box {
		normal, named := c.Normal[box.Name]
		shape := "uniform"
		switch {
		case !named && !c.Uniform:
			return setting.Errorf("normal", "nothing says how the action %q is distributed in the field; state that in a config or with --set, as in {%q: {mean: %g, sd: %g}}, or pass --uniform",
				box.Name, box.Name, (box.Min+box.Max)/2, (box.Max-box.Min)/10)
		case named && (normal.Mean < box.Min || normal.Mean > box.Max):
			return setting.Errorf("normal."+box.Name+".mean", "must be from %v to %v, not %v", box.Min, box.Max, normal.Mean)
		case named:
			shape = fmt.Sprintf("normal (mean %g, sd %g)", normal.Mean, normal.SD)
		}
		n.fields, words = append(n.fields, newField(box, normal)), append(words, fmt.Sprintf("%s %s from %g to %g", box.Name, shape, box.Min, box.Max))
	}
	if len(words) > listed {
		words = append(words[:listed], fmt.Sprintf("%d more", len(words)-listed))
	}
	n.words = strings.Join(words, ", ") + ", drawn anew at each step"
	return nil
}

func known[T any](key string, stated map[string]T, names []string) error {
	positions := env.Positions(names)
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		if _, ok := positions[name]; !ok {
			return setting.Errorf(key+"."+name, "the system has no such action; %s", setting.Suggest(name, names))
		}
	}
	return nil
}

// chances writes each finite action's probability, given that the action is legal.
func (n *nominal) chances(state *env.State, out []float64) error {
	total := 0.0
	for i, weight := range n.actions.Likelihoods(state) {
		if out[i] = 0; state.Mask[i] {
			out[i], total = weight, total+weight
		}
	}
	if total == 0 {
		return setting.Errorf("probabilities", "after %d steps of an episode every legal action, such as %q, has probability 0, so nothing says what happens next",
			state.Elapsed, n.actions.Names[slices.Index(state.Mask, true)])
	}
	for i := range out {
		out[i] /= total
	}
	return nil
}

// field makes a real-valued action of a standard normal score, so that one family of
// proposals serves every distribution. It is uniform if its SD is 0.
type field struct {
	env.Field
	Normal
	// below and above are the masses that the bounds cut off.
	below, above float64
}

func newField(box env.Field, normal Normal) field {
	if normal.SD == 0 || box.Min == box.Max {
		return field{Field: box}
	}
	return field{box, normal, massBelow((box.Min - normal.Mean) / normal.SD), massBelow((normal.Mean - box.Max) / normal.SD)}
}

func massBelow(score float64) float64 { return math.Erfc(-score/math.Sqrt2) / 2 }

// value works from the nearer end, where floating point is finest.
func (f *field) value(score float64) float64 {
	tail, end, cut, inwards := massBelow(-math.Abs(score)), f.Min, f.below, 1.0
	if score > 0 {
		end, cut, inwards = f.Max, f.above, -1
	}
	value := end + inwards*tail*(f.Max-f.Min)
	if f.SD > 0 {
		value = f.Mean + inwards*f.SD*stats.NormalQuantile(cut+tail*(1-f.below-f.above))
	}
	return min(max(value, f.Min), f.Max)
}

// score undoes value, as far as three deviations: a bound itself lies infinitely far out.
func (f *field) score(value float64) float64 {
	const farthest = 3
	if f.Min == f.Max {
		return 0
	}
	share := (value - f.Min) / (f.Max - f.Min)
	if f.SD > 0 {
		share = (massBelow((value-f.Mean)/f.SD) - f.below) / max(1-f.below-f.above, math.SmallestNonzeroFloat64)
	}
	return min(max(stats.NormalQuantile(min(max(share, 0), 1)), -farthest), farthest)
}
