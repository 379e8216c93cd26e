package dataset

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/train"
)

func TestARecordingKeepsEpisodesApart(t *testing.T) {
	dir, spec := t.TempDir(), &env.Spec{
		Observation: []env.Field{env.Unbounded("x")}, Measurements: []env.Field{env.Unbounded("gap")},
		Actions: env.Actions{Names: []string{"a", "b"}}, Failures: []env.FailureKind{{Name: "slip", Risk: 1}, {Name: "fall", Risk: 2}},
	}
	w, err := NewWriter(dir, spec, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	err = w.Prepare()
	for number, end := range []env.End{env.Lost, env.Terminated, env.Truncated, env.Running} {
		e := &train.Episode{
			Number: int64(number + 1), End: end, Steps: []train.Step{{Action: 0}, {Action: 1}},
			Observations: []float64{0, 1, 2}, Measurements: []float64{9, 8, 7},
		}
		if end == env.Terminated {
			e.Findings = make([]train.Finding, 2)
			e.Findings[0].Step, e.Findings[1].Step, e.Findings[1].Kind, e.Findings[1].New = 1, 1, 1, true
		}
		err = errors.Join(err, w.Episode(e), w.Flush())
	}
	var got []string
	err = errors.Join(err, Recording(dir, spec)(func(s *agent.Step) error {
		got = append(got, fmt.Sprint(s.From.Observation, s.From.Measurements, s.Action.Index, s.To.Measurements, s.To.Mask, s.New, s.To.End))
		return nil
	}))
	const first, second = "[0] [] 0 [8] [false true] [] running", "[1] [8] 1 [7] [false true] "
	want := []string{first, second + "[] abandoned", first, second + "[false true] terminated", first, second + "[] truncated", first, second + "[] abandoned"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
