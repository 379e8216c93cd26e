package env

import (
	"errors"
	"fmt"
)

// Solo plays one lane of a game by hand, for uses with no tester in them, such as
// repeating a recorded episode. A state that it returns is valid until its next
// call. An unusable state is an error, and so is a lost one ([ErrLost]).
type Solo struct {
	game    Game
	lane    []int
	starts  []Start
	actions []Action
	states  []State
}

// ErrLost marks an episode that broke down while the game itself can go on.
var ErrLost = errors.New("the episode was lost")

// Breach is an answer that the contract does not allow. Asking again will not cure it.
type Breach struct{ Cause error }

func (b Breach) Error() string { return b.Cause.Error() }
func (b Breach) Unwrap() error { return b.Cause }

// NewSolo takes over one lane of game.
func NewSolo(game Game, lane int) *Solo {
	lanes := game.Lanes()
	return &Solo{
		game: game, lane: []int{lane},
		starts: make([]Start, lanes), actions: make([]Action, lanes), states: NewStates(game.Spec(), lanes),
	}
}

// Reset begins an episode.
func (s *Solo) Reset(start Start) (*State, error) {
	s.starts[s.lane[0]] = start
	return s.result(s.game.Reset(s.lane, s.starts, s.states), (*State).CheckStart)
}

// Step takes one action.
func (s *Solo) Step(action Action) (*State, error) {
	s.actions[s.lane[0]] = action
	return s.result(s.game.Step(s.lane, s.actions, s.states), (*State).Check)
}

func (s *Solo) result(err error, check func(*State, *Spec) error) (*State, error) {
	state := &s.states[s.lane[0]]
	switch {
	case err != nil:
		return nil, err
	case state.End == Lost:
		return nil, fmt.Errorf("%w: %s", ErrLost, state.Cause)
	}
	return state, check(state, s.game.Spec())
}
