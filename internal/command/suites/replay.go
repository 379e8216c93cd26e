package suites

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
)

// Replayed is a case and how its replay went.
type Replayed struct {
	Failure   string `json:"failure"`
	Signature string `json:"signature"`
	Steps     int    `json:"steps"`
	*suite.Replayed
	RecordedVersion string `json:"recorded_system_version"`
	SystemVersion   string `json:"system_version"`
}

// Replay repeats the case in a file.
func Replay(ctx context.Context, path string, replaying Replaying) (*Replayed, error) {
	if err := setup.RefuseInapplicable("replay", replaying.Overrides, []string{"system", "tolerance"}); err != nil {
		return nil, err
	}
	c, err := cases.Read(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	job, game, err := replaying.open(ctx, suite.Entry{Path: path, Case: c})
	if err != nil {
		return nil, err
	}
	defer game.Close()
	spec := game.Spec()
	actions, err := c.ActionsFor(spec)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	drawer, _ := job.System.Options.(catalog.Drawer)
	result, err := suite.Replay(game, c, actions, suite.ReplayOptions{
		Runs: replaying.Runs, Tolerance: job.Tolerance,
		Watch: func(step int, action *env.Action, state *env.State) {
			show(replaying.Show, spec, drawer, step, action, state)
		},
	})
	if errors.Is(err, env.ErrBadStart) {
		return nil, input.Errorf("%s: %w", path, err)
	} else if err != nil {
		return nil, err
	}
	return &Replayed{
		Failure: c.Failure, Signature: c.Signature, Steps: len(actions), Replayed: result,
		RecordedVersion: c.SystemVersion, SystemVersion: spec.Version,
	}, nil
}

func show(w io.Writer, spec *env.Spec, drawer catalog.Drawer, step int, action *env.Action, state *env.State) {
	line := "start"
	if action != nil {
		line = "step " + strconv.Itoa(step) + ": " + spec.Actions.Describe(*action)
	}
	if state.SystemAction >= 0 {
		line += "; the system answers " + spec.SystemActions[state.SystemAction]
	}
	if drawer == nil {
		line += " -> " + env.DescribeValues(slices.Concat(spec.Observation, spec.Measurements), slices.Concat(state.Observation, state.Measurements))
	} else if action == nil {
		line = drawer.Legend() + "\n\n" + line
	}
	for _, failure := range state.Failures {
		line += "; FAILURE: " + env.FailureTitle(spec.Failures[failure.Kind].Name, failure.Signature)
	}
	if drawer != nil {
		line += "\n" + drawer.Draw(state, action)
	}
	fmt.Fprintln(w, line)
}
