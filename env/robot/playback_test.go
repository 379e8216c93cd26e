package robot_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
)

// playBack returns the last state of a journal, or the error that ends it.
func playBack(t *testing.T, journal []byte) (last env.State, err error) {
	p, err := robot.NewPlayback(bytes.NewReader(journal), nil)
	if err != nil {
		return last, err
	}
	solo, action := env.NewSolo(env.Batch(p.Spec, p), 0), env.NewActions(p.Spec, 1)[0]
	var state *env.State
	for left := bytes.Count(journal, []byte("\n")); !p.Over(); left-- {
		if left < 0 {
			t.Fatal("the playback outlasts its lines")
		}
		if state == nil || state.End != env.Running {
			state, err = solo.Reset(p.Start())
		} else {
			p.Choose(&action)
			state, err = solo.Step(action)
		}
		if err == nil {
			last.CopyFrom(state)
		} else if !errors.Is(err, env.ErrLost) {
			return last, err
		}
	}
	p.Record()
	return last, nil
}

func TestAJournalCutAnywhereGivesItsWholeLines(t *testing.T) {
	r := begin(t, func(*robot.Safety) {})
	_, stepErr := r.solo.Step(env.Action{Index: 1})
	journal, err := os.ReadFile(r.journal)
	if err := errors.Join(stepErr, err); err != nil {
		t.Fatal(err)
	}
	for end := bytes.IndexByte(journal, '\n') + 1; end <= len(journal); end++ {
		last, err := playBack(t, journal[:end])
		if stepped := slices.Equal(last.Observation, []float64{5, 3}) && slices.Equal(last.Labels, []int{0}); err != nil || stepped != (end == len(journal)) {
			t.Fatalf("%d of %d bytes gave %+v, %v", end, len(journal), last, err)
		}
	}
}

func FuzzJournal(f *testing.F) {
	r := begin(f, func(s *robot.Safety) {
		s.Forbid, s.Zones = []string{"five"}, []robot.Zone{{Failure: "fall", Within: robot.Region{"x": {"3", "4"}}}}
	})
	_, firstErr := r.solo.Step(env.Action{})
	_, secondErr := r.solo.Step(env.Action{Index: 2})
	closeErr := r.guard.Close()
	journal, err := os.ReadFile(r.journal)
	if err := errors.Join(firstErr, secondErr, closeErr, err); err != nil {
		f.Fatal(err)
	}
	f.Add(journal)
	f.Fuzz(func(t *testing.T, journal []byte) {
		if _, err := playBack(t, journal); err != nil && strings.Contains(err.Error(), "\n") {
			t.Fatalf("the error is %q", err)
		}
	})
}
