package run

import (
	"cmp"
	"reflect"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/policy"
)

// newStarter learns if the tester does.
func (t *training) newStarter() (*agent.Starter, error) {
	spec := t.Game.Spec()
	searched, err := t.SearchedStarts(spec)
	if _, frozen := t.tester.(*agent.Frozen); err == nil && searched != nil && !frozen {
		return agent.NewLearningStarter(agent.Setup{Spec: spec, Lanes: t.System.Lanes, Objective: t.Options.Objective, Starts: searched}), nil
	}
	starts, err := t.AllowedStarts(spec)
	return agent.NewStarter(starts), err
}

// frozenStarts returns the starts that a policy file carries, unless the config asks for others.
func (s *Session) frozenStarts(path string, file []byte) (starts *policy.Starts, carried bool, err error) {
	own, err := policy.StartsOf(file)
	if err != nil {
		return nil, false, input.Errorf("%s: %w", path, err)
	}
	if s.Start.IsDefault() {
		return own, own != nil, nil
	}
	asked, err := s.AllowedStarts(s.Game.Spec())
	if err == nil && own != nil && s.Start.By == agent.ByTester {
		unlearned := *own
		if unlearned.Favourites = nil; reflect.DeepEqual(&unlearned, asked) {
			return own, true, nil
		}
	}
	return asked, false, err
}

// adoptStarts has the episodes begin as the frozen policy's should. Unless placed is set,
// which means that a person arranges them, the system must have the fields.
func (s *Session) adoptStarts(path string, file []byte, placed bool) error {
	starts, carried, err := s.frozenStarts(path, file)
	if err == nil && carried && !placed {
		if err := starts.Fits(s.Game.Spec()); err != nil {
			return input.Errorf("%s: its starts do not fit: %w; to let them go, add --set start.by=system", path, err)
		}
	}
	s.Options.Starter = agent.NewStarter(starts)
	return err
}

// Freeze reads a policy's file, and readies the session to play it from its own starts. Placed
// means that a person arranges those.
func (s *Session) Freeze(path string, file []byte, placed bool) (policy.Policy, error) {
	frozen, err := s.AdoptPolicy(path, file, s.Game.Spec(), s.Options.Objective, s.compute)
	return frozen, cmp.Or(err, s.adoptStarts(path, file, placed))
}
