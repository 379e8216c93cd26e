package distance

import "github.com/gauntlet/gauntlet/env"

// alphabet numbers what can be seen of a system at one step: each of its actions, then
// no action, then the endings, which last for ever.
type alphabet struct{ actions, failures int }

func alphabetOf(spec *env.Spec) alphabet {
	return alphabet{len(spec.SystemActions), len(spec.Failures)}
}

func (a alphabet) size() int { return a.failed(a.failures) }

// acted takes a State.SystemAction.
func (a alphabet) acted(action int) int {
	if action < 0 {
		return a.actions
	}
	return action
}

// stopped ends a rollout that cannot go on: the held action is illegal, or time is up.
func (a alphabet) stopped() int        { return a.actions + 1 }
func (a alphabet) finished() int       { return a.actions + 2 }
func (a alphabet) failed(kind int) int { return a.actions + 3 + kind }

// ending is that of a terminated state. Of several failures the riskiest counts, as in datasets.
func (a alphabet) ending(spec *env.Spec, state *env.State) int {
	ending, highest := a.finished(), 0.0
	for _, failure := range state.Failures {
		if risk := spec.Failures[failure.Kind].Risk; risk > highest {
			ending, highest = a.failed(failure.Kind), risk
		}
	}
	return ending
}
