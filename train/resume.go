package train

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// CanSave is false after an error that left the loop between two consistent moments.
// The latest checkpoint is then the one to keep.
func (l *Loop) CanSave() bool {
	// Without a snapshot, whatever such a system has learned would be lost.
	return !l.spoilt && (!l.unsettled || !l.spec.Snapshots)
}

// Save writes the loop and its agent.
func (l *Loop) Save(encoder *gob.Encoder) (err error) {
	if !l.CanSave() {
		return errors.New("the loop stopped part-way through a round")
	}
	for i := range l.Lanes {
		lane := &l.Lanes[i]
		lane.Snapshot = nil
		if l.spec.Snapshots && lane.Episode.Number > 0 && lane.Episode.End != env.Lost {
			if lane.Snapshot, err = l.game.Snapshot(i); err != nil {
				return fmt.Errorf("taking a snapshot: %w", err)
			}
		}
	}
	if starter := l.options.Starter; starter != nil {
		l.ChoosesStarts, l.StartMemory = true, starter.Memory
	}
	return cmp.Or(encoder.Encode(l.loopState), l.agent.Save(encoder))
}

// Load reads what Save wrote into a new loop of the same making. Follow it with [Loop.Rejoin].
func (l *Loop) Load(decoder *gob.Decoder) error {
	saved := loopState{Seen: l.Seen, Bookmarks: l.Bookmarks}
	if err := decoder.Decode(&saved); err != nil {
		return err
	}
	if len(saved.Lanes) != len(l.Lanes) {
		return fmt.Errorf("it has %d lanes, not %d", len(saved.Lanes), len(l.Lanes))
	}
	if len(saved.States) != len(l.Lanes) || len(saved.Actions) != len(l.Lanes) {
		return errors.New("it lacks the state of some lane")
	}
	for i := range saved.Lanes {
		if lane := &saved.Lanes[i]; lane.Playing && (lane.Episode.Lane != i || saved.States[i].Check(l.spec) != nil) {
			return fmt.Errorf("the state of lane %d does not fit the system", i)
		}
	}
	if l.loopState = saved; l.Turns == nil {
		l.Turns = l.newTurns()
	}
	// What this makes the agent and the starter forget is loaded next.
	if err := l.follow(); err != nil {
		return err
	}
	l.loadStarter()
	return l.agent.Load(decoder)
}

// Rejoin brings each lane of the game to where a loaded loop left it: from its
// snapshot, or else by repeating its episode so far. Those steps were counted the
// first time. An episode that does not go the same way again is lost.
func (l *Loop) Rejoin(tolerance float64) error {
	for i := range l.Lanes {
		lane := &l.Lanes[i]
		var difference string
		var err error
		switch solo := env.NewSolo(l.game, i); {
		case lane.Snapshot != nil:
			if _, err = solo.Reset(lane.Episode.Start); err == nil {
				err = l.game.Restore(i, lane.Snapshot)
			}
		case lane.Playing:
			difference, err = l.repeat(solo, &lane.Episode, tolerance)
		}
		if errors.Is(err, env.ErrLost) && lane.Snapshot == nil {
			difference, err = err.Error(), nil
		}
		if err == nil && difference != "" {
			l.next[i].End, l.next[i].Cause = env.Lost, "it could not be repeated to resume it: "+difference
			lane.Direction = agent.Direction{}
			err = l.observe(i)
		}
		if err != nil {
			l.spoilt = true
			return fmt.Errorf("resuming episode %d: %w", lane.Episode.Number, err)
		}
	}
	return nil
}

func (l *Loop) repeat(solo *env.Solo, episode *Episode, tolerance float64) (difference string, err error) {
	state, err := solo.Reset(episode.Start)
	for step := 0; err == nil; step++ {
		difference = episode.Moment(step).Difference(l.spec, new(state.Undisturbed()), tolerance)
		if step == len(episode.Steps) {
			difference = env.Difference(l.spec, &l.States[episode.Lane], state, tolerance)
		} else if difference == "" && (state.End != env.Running || !state.Allows(episode.asked(step))) {
			difference = "its next action cannot be taken"
		}
		if difference != "" {
			return fmt.Sprintf("at step %d, %s", step, difference), nil
		}
		if step == len(episode.Steps) {
			return "", nil
		}
		state, err = solo.Step(episode.asked(step))
	}
	return "", err
}
