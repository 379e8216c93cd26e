package train

import (
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// Episode records one episode. Its memory is reused for the lane's next.
type Episode struct {
	// Number counts the run's episodes from 1, in the order of their starts.
	Number int64
	Lane   int
	Start  env.Start
	// End is Running if the run stopped first. Cause says why an episode was lost.
	End   env.End
	Cause string

	Steps []Step
	// Inherited is how many of the first steps were taken by an earlier episode, whose
	// snapshot this one was restored from.
	Inherited int
	// Observations and Measurements have a row for the start and one for each step.
	// Vectors has a row for each real-valued action.
	Observations, Measurements, Vectors []float64
	Findings                            []Finding
	// All of the above is what the system did and reported. If the game is randomised, Asked
	// has a row for each action as the tester chose it: its index, and then its vector.
	Asked []float64
}

// Step is the part of a step that has one size in every game.
type Step struct {
	// Number counts the run's steps from 1, across lanes.
	Number               int64
	Action, SystemAction int
	Reward               float64
}

// Finding is a failure within an episode.
type Finding struct {
	env.Failure
	// Step indexes Episode.Steps.
	Step int
	// New failures had not been seen before in the run. Stored ones were kept as cases.
	New, Stored bool
}

func (e *Episode) begin(number int64, start env.Start, state *env.State) {
	e.Number, e.Start, e.End, e.Cause, e.Inherited = number, start, env.Running, "", 0
	e.Steps, e.Vectors, e.Findings = e.Steps[:0], e.Vectors[:0], e.Findings[:0]
	e.Observations, e.Measurements, e.Asked = e.Observations[:0], e.Measurements[:0], e.Asked[:0]
	e.addMoment(state)
}

func (e *Episode) addMoment(state *env.State) {
	observation, measurements := state.Observation, state.Measurements
	if state.Disturbed() {
		observation, measurements = state.Actual.Observation, state.Actual.Measurements
	}
	e.Observations, e.Measurements = append(e.Observations, observation...), append(e.Measurements, measurements...)
}

// continueFrom makes e an episode that inherits all steps of other.
func (e *Episode) continueFrom(other *Episode) {
	e.Start, e.End, e.Cause, e.Inherited = other.Start, env.Running, "", len(other.Steps)
	e.Steps, e.Vectors, e.Findings = append(e.Steps[:0], other.Steps...), append(e.Vectors[:0], other.Vectors...), e.Findings[:0]
	e.Observations = append(e.Observations[:0], other.Observations...)
	e.Measurements = append(e.Measurements[:0], other.Measurements...)
	e.Asked = append(e.Asked[:0], other.Asked...)
}

// Own views the steps that the episode took itself.
func (e *Episode) Own() []Step { return e.Steps[e.Inherited:] }

func (e *Episode) add(number int64, action env.Action, reward float64, state *env.State) {
	if state.Disturbed() {
		e.Asked, action = append(append(e.Asked, float64(action.Index)), action.Vector...), state.Actual.Action
	}
	e.Steps = append(e.Steps, Step{Number: number, Action: action.Index, SystemAction: state.SystemAction, Reward: reward})
	e.Vectors = append(e.Vectors, action.Vector...)
	e.addMoment(state)
}

// Moment views what the system reported after the given number of steps.
func (e *Episode) Moment(steps int) cases.Moment {
	rows := len(e.Steps) + 1
	return cases.Moment{Observation: numeric.Row(e.Observations, rows, steps), Measurements: numeric.Row(e.Measurements, rows, steps)}
}

// Action views the action of a step.
func (e *Episode) Action(step int) env.Action {
	return env.Action{Index: e.Steps[step].Action, Vector: numeric.Row(e.Vectors, len(e.Steps), step)}
}

// asked views the action of a step as the tester chose it.
func (e *Episode) asked(step int) env.Action {
	if len(e.Asked) == 0 {
		return e.Action(step)
	}
	values := numeric.Row(e.Asked, len(e.Steps), step)
	return env.Action{Index: int(values[0]), Vector: values[1:]}
}

// asCase views the episode so far as a case of a failure in its latest step.
func (e *Episode) asCase(spec *env.Spec, failure env.Failure, stderr string) *cases.Case {
	c := cases.New(spec, e.Start)
	c.Note(spec, failure)
	c.Episode, c.Step, c.Stderr, c.Trace = e.Number, e.Steps[len(e.Steps)-1].Number, stderr, []cases.Moment{e.Moment(0)}
	if c.Start == nil {
		c.Start = map[string]float64{}
	}
	for i := range e.Steps {
		c.Take(spec, e.Action(i))
		c.Trace = append(c.Trace, e.Moment(i+1))
	}
	// A case is about the system alone, so that it replays on any terms.
	own := len(spec.WithoutBudget().Observation)
	for i := range c.Trace {
		c.Trace[i].Observation = c.Trace[i].Observation[:own]
	}
	return c
}
