package env

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Terms amend what a system declares about its failures and actions, and bound the tester.
type Terms struct {
	Risk   map[string]float64 `yaml:"risk" above:"0" max:"1e30" help:"risks by failure, in place of the system's, as in {fall: 20}"`
	Budget *float64           `yaml:"budget" min:"0" max:"1e30" help:"the most that one episode's actions may cost"`
	Costs  map[string]float64 `yaml:"costs" min:"0" max:"1e30" help:"costs by action; the others keep the system's, or cost 1 if it declares none"`
	Rest   map[string]float64 `yaml:"rest" help:"for real-valued actions, the value of each field that costs nothing"`
}

// WithTerms returns the game on the given terms, with the named margin or none.
func WithTerms(game Game, terms Terms, margin string) (Game, error) {
	spec := *game.Spec()
	if margin != spec.Margin {
		spec.Margins = nil
	}
	spec.Margin, spec.Failures = margin, slices.Clone(spec.Failures)
	err := cmp.Or(
		setting.Check(terms),
		assign("risk", "failure", terms.Risk, spec.FailureNames(), func(i int, risk float64) { spec.Failures[i].Risk = risk }),
		terms.amendCosts(&spec.Actions), terms.amendRest(&spec.Actions),
	)
	if err != nil {
		return nil, err
	}
	if game = (&amended{game, &spec}); terms.Budget != nil {
		return WithBudget(game, *terms.Budget)
	}
	return game, nil
}

type amended struct {
	Game
	spec *Spec
}

func (a *amended) Spec() *Spec { return a.spec }

func (t Terms) amendCosts(actions *Actions) error {
	switch {
	case len(t.Costs) == 0:
		return nil
	case !actions.Finite():
		return setting.Errorf("costs", "applies to named actions; real-valued ones cost their distance from rest")
	case len(actions.Costs)+len(actions.Probabilities) > 0:
		actions.Costs = actions.AllCosts()
	default:
		actions.Costs = slices.Repeat([]float64{1}, len(actions.Names))
	}
	return assign("costs", "action", t.Costs, actions.Names, func(i int, cost float64) { actions.Costs[i] = cost })
}

func (t Terms) amendRest(actions *Actions) error {
	if len(t.Rest) == 0 {
		return nil
	}
	if actions.Finite() {
		return setting.Errorf("rest", "applies to real-valued actions; give named ones costs")
	}
	rest := make([]float64, len(actions.Box))
	for i, field := range actions.Box {
		if value, given := t.Rest[field.Name]; given && (value < field.Min || value > field.Max) {
			return setting.Errorf("rest."+field.Name, "must be from %v to %v, not %v", field.Min, field.Max, value)
		}
		rest[i] = actions.RestOf(i)
	}
	actions.Rest = rest
	return assign("rest", "action", t.Rest, FieldNames(actions.Box), func(i int, value float64) { rest[i] = value })
}

// assign calls set with the position among names of each key of values.
func assign(key, what string, values map[string]float64, names []string, set func(i int, value float64)) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.Index(names, name)
		if i < 0 {
			return setting.Errorf(key+"."+name, "the system has no such %s; %s", what, setting.Suggest(name, names))
		}
		set(i, values[name])
	}
	return nil
}
