package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/suite"
)

// Replaying says how to replay a case.
type Replaying struct {
	// Config, if set, names the system in place of the case.
	Config    string
	Overrides []Override
	// Learned, if set, is a file from a run's learned/ to use in place of the case's, or NothingLearned.
	Learned string
	Runs    int
	// Show gets each step of the first run as text.
	Show io.Writer
}

// NothingLearned replays a case on an outside system as it starts.
const NothingLearned = "none"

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
	if err := refuseInapplicable("replay", replaying.Overrides, []string{"system", "tolerance"}); err != nil {
		return nil, err
	}
	c, err := cases.Read(path)
	if err != nil {
		return nil, InputError{err}
	}
	job, err := replaying.job(path, c)
	if err != nil {
		return nil, err
	}
	system, err := job.start(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer system.Close()
	game, err := replaying.game(job, system, path, c)
	if err != nil {
		return nil, err
	}
	spec := game.Spec()
	actions, err := c.ActionsFor(spec)
	if err != nil {
		return nil, Inputf("%s: %w", path, err)
	}
	drawer, _ := job.System.Options.(catalog.Drawer)
	result, err := suite.Replay(game, c, actions, suite.ReplayOptions{
		Runs: replaying.Runs, Tolerance: job.Tolerance,
		Watch: func(step int, action *env.Action, state *env.State) {
			show(replaying.Show, spec, drawer, step, action, state)
		},
	})
	if errors.Is(err, env.ErrBadStart) {
		return nil, Inputf("%s: %w", path, err)
	} else if err != nil {
		return nil, err
	}
	return &Replayed{
		Failure: c.Failure, Signature: c.Signature, Steps: len(actions), Replayed: result,
		RecordedVersion: c.SystemVersion, SystemVersion: spec.Version,
	}, nil
}

func (r Replaying) job(path string, c *cases.Case) (*Job, error) {
	if r.Config != "" {
		return Load(r.Config, r.Overrides...)
	}
	needsConfig := Inputf("%s: a case never starts a program; name the system with --config, such as its run's %s", path, configFile)
	if len(c.System) == 0 {
		return nil, needsConfig
	}
	text, err := json.Marshal(configOf(c.System))
	if err != nil {
		return nil, err
	}
	document, err := config.Parse(path, filepath.Dir(path), text)
	if err != nil {
		return nil, err
	}
	job, err := decode(document, r.Overrides)
	if err == nil && job.isOutside() {
		return nil, needsConfig
	}
	return job, err
}

// game gives the system what it is to know. No terms apply: a case has its actions as they
// were carried out.
func (r Replaying) game(job *Job, system env.Game, path string, c *cases.Case) (env.Game, error) {
	job.answered = c.Exact
	file := cmp.Or(r.Learned, c.Learned)
	switch {
	case file == NothingLearned && !job.isOutside():
		return nil, Inputf("--learned %s is for outside systems; name a controller with --set", file)
	case file == "" || file == NothingLearned:
		return job.binned(system)
	case r.Learned == "" && !filepath.IsAbs(file):
		file = filepath.Join(filepath.Dir(path), file)
	}
	learner, err := job.learnerFor(system, file)
	if err == nil {
		system, err = knowing(learner, file)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; --learned names another file, or %s", err, NothingLearned)
	}
	return job.binned(system)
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
