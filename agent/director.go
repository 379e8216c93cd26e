package agent

import "github.com/gauntlet/gauntlet/env"

// Director is an [Agent] that also says how its episodes begin and when they end.
type Director interface {
	Agent
	// Open may change how the lane's next episode begins. It arrives with a fresh seed. If
	// the start is lost, Open is called again with nothing between.
	Open(lane int, opening *Opening)
	// Direct sees each running state before Act does.
	Direct(lane int, state *env.State) Direction
}

// Opening says how an episode begins.
type Opening struct {
	// Start may be replaced by an earlier one. Keep its seed and values together, and clone the values to change them.
	Start env.Start
	// Restore, unless 0, names a bookmark to go on from instead. That costs one step.
	Restore int
}

// Direction is what a director wants done before its next action.
type Direction struct {
	// Bookmark, unless 0, is a number to keep this moment under, replacing any other of
	// that number. The game must have snapshots.
	Bookmark int
	// Abandon ends the episode in place of an action. That costs one step, and neither
	// Act nor Observe follows.
	Abandon bool
}

// Adapter is an [Agent] that keeps conclusions which a change would outdate.
type Adapter interface {
	Agent
	// Adapt is called between episodes once the objective has changed or, if relearned is
	// set, the system has. Failures seen before then count as new again.
	Adapt(relearned bool) error
}
