package criticality

import (
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/model/automata"
)

// Compose lists all that automata can reach. Going past a limit is a [setting.Error].
func Compose(model *automata.Model) (*Graph, error) {
	states, numbers := []automata.State{{}}, map[automata.State]int32{{}: 0}
	g := &Graph{Horizon: model.Horizon, parts: make([][]int32, len(model.Components))}
	g.name = func(state int32) string { return model.Describe(states[state]) }
	for _, component := range model.Components {
		g.Components = append(g.Components, component.Name)
	}
	for _, action := range model.Actions {
		g.Actions = append(g.Actions, Action{action.Name, action.Component, action.Fault})
	}
	risks := []float64{0}
	for from := 0; from < len(states); from++ {
		g.first = append(g.first, int32(len(g.moves)))
		if model.Ends(states[from]) {
			continue
		}
		for play, candidate := range model.Moves {
			if !model.Allows(states[from], candidate) {
				continue
			}
			next, parts := model.Apply(states[from], candidate, nil)
			to, known := numbers[next]
			if !known {
				to = int32(len(states))
				numbers[next], states, risks = to, append(states, next), append(risks, model.Risk(next))
			}
			g.moves = append(g.moves, move{int32(from), to, int32(play), int32(candidate.Mutation), risks[to]})
			for i := range g.parts {
				g.parts[i] = append(g.parts[i], int32(parts[i]))
			}
		}
		if len(states) > automata.MaxStates || len(g.moves) > automata.MaxMoves {
			return nil, setting.Errorf("components", "reach more than the limit of %d joint states or %d moves; leave out a component, or narrow the faults", automata.MaxStates, automata.MaxMoves)
		}
	}
	g.first = append(g.first, int32(len(g.moves)))
	return g, nil
}
