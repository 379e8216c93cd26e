package agent

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// transition views one remembered step. All measurements are kept, as the objective may
// come to take another for the margin.
type transition struct {
	observation, measurements []float32
	// change has the observation's, and drift the measurements'.
	change, drift []float32
	action        []float32
	// outcome is 1 or 0 for the episode's end and for each kind of failure, as a world predicts them.
	outcome []float32
}

// transitions lays out the rows of a buffer.
type transitions struct{ fields, measurements, features, outcomes int }

func (l transitions) width() int { return 2*(l.fields+l.measurements) + l.features + l.outcomes }

func (l transitions) view(row []float32) (t transition) {
	t.observation, row = row[:l.fields], row[l.fields:]
	t.measurements, row = row[:l.measurements], row[l.measurements:]
	t.change, row = row[:l.fields], row[l.fields:]
	t.drift, row = row[:l.measurements], row[l.measurements:]
	t.action, t.outcome = row[:l.features], row[l.features:]
	return t
}

func (t *transition) set(step *Step, actions *policy.Candidates) {
	from, to := step.From, step.To
	for i, value := range from.Observation {
		t.observation[i], t.change[i] = float32(value), float32(to.Observation[i]-value)
	}
	for i, value := range from.Measurements {
		t.measurements[i], t.drift[i] = float32(value), float32(to.Measurements[i]-value)
	}
	actions.Encode(t.action, step.Action)
	clear(t.outcome)
	if to.End == env.Terminated && len(to.Failures) == 0 {
		t.outcome[policy.OutputEnd] = 1
	}
	for _, failure := range to.Failures {
		t.outcome[policy.OutputFailures+failure.Kind] = 1
	}
}

// locate writes the step's point and its change.
func (t *transition) locate(point, change []float32, margin int) {
	last := copy(point, t.observation)
	copy(change, t.change)
	if point[last], change[last] = 0, 0; margin >= 0 {
		point[last], change[last] = t.measurements[margin], t.drift[margin]
	}
}

func alike(a, b float32) bool {
	return math.Abs(float64(a-b)) <= 1e-3*math.Abs(float64(a+b))
}

// findMove returns the position of the move that matches a change in the stepwise fields, or −1.
func findMove(moves [][]float32, change []float32, stepwise []bool) int {
	return slices.IndexFunc(moves, func(move []float32) bool {
		for i, by := range move {
			if by != change[i] && stepwise[i] && !alike(by, change[i]) {
				return false
			}
		}
		return true
	})
}

// withMove adds a change to the moves if it is new and there is room. A plan takes the
// fields that are not stepwise to stay as they are.
func withMove(moves [][]float32, change []float32, stepwise []bool) [][]float32 {
	if len(moves) == policy.MaxMoves || findMove(moves, change, stepwise) >= 0 {
		return moves
	}
	move := make([]float32, len(stepwise))
	for i := range move {
		if stepwise[i] {
			move[i] = change[i]
		}
	}
	return append(moves, move)
}

// findMoves returns the few ways in which the observation changes, and the fields that
// they hold for. There are none unless that is most of the fields that vary.
func findMoves(changes [][]float32) (moves [][]float32, stepwise []bool) {
	const mostValues, spare = 7, 3
	balance := 0
	for field := range changes[0] {
		var values []float32
		for _, change := range changes {
			if len(values) <= mostValues && !slices.ContainsFunc(values, func(v float32) bool { return alike(v, change[field]) }) {
				values = append(values, change[field])
			}
		}
		if stepwise = append(stepwise, len(values) <= mostValues); !stepwise[field] {
			balance--
		} else if len(values) > 1 {
			balance++
		}
	}
	for _, change := range changes {
		moves = withMove(moves, change, stepwise)
	}
	if balance < 0 || len(moves) < 2 || len(moves) > policy.MaxMoves-spare {
		return nil, nil
	}
	return moves, stepwise
}
