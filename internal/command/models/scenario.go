package models

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// maxGeneratedSteps bounds the traces of a suite, which are held in memory.
const maxGeneratedSteps = 2_000_000

// Exploring says how to explore a scenario model.
type Exploring struct {
	Overrides []setup.Override
	MaxStates int
	// Out is a new suite, if one is wanted. It gets up to Paths whole episodes or, if that is 0, tests for coverage.
	Out   string
	Paths int
}

// Explored is an exploration and the suite that it gave.
type Explored struct {
	*catalog.Exploration
	Cases int `json:"cases"`
	// AllPaths is set if whole episodes were asked for, and says whether the suite has them all.
	AllPaths *bool `json:"all_paths,omitempty"`
}

// loadScenario reads a config whose system is a scenario, or a model file by itself.
func loadScenario(name string, overrides []setup.Override) (*setup.Job, catalog.Modelled, error) {
	if err := setup.RefuseInapplicable("model scenario", overrides, []string{"system"}); err != nil {
		return nil, nil, err
	}
	document, err := setup.Find(name)
	if err == nil && !document.Has("system") {
		// Made absolute, a file named like a built-in model is still the file.
		var path string
		if path, err = filepath.Abs(name); err != nil {
			return nil, nil, err
		}
		document, err = config.Parse("the arguments", ".", []byte("system: scenario"))
		overrides = append([]setup.Override{{Flag: "model", Key: "system.model", Value: strconv.Quote(path)}}, overrides...)
	}
	if err != nil {
		return nil, nil, err
	}
	job, err := setup.Decode(document, overrides)
	if err != nil {
		return nil, nil, err
	}
	modelled, ok := job.System.Options.(catalog.Modelled)
	if !ok {
		return nil, nil, input.Errorf("%s has a system of the kind %s, which is not a scenario model", name, job.System.Kind)
	}
	return job, modelled, nil
}

// ScenarioSource returns the text of a config's scenario model.
func ScenarioSource(name string, overrides []setup.Override) ([]byte, error) {
	job, modelled, err := loadScenario(name, overrides)
	if err != nil {
		return nil, err
	}
	if _, err := modelled.Load(); err != nil {
		return nil, job.Blame("system", err)
	}
	return modelled.Source()
}

// ExploreScenario visits every state of a scenario model, and writes a suite if asked to.
func ExploreScenario(ctx context.Context, name string, exploring Exploring) (*Explored, error) {
	switch {
	case exploring.Paths > suite.MaxCases:
		return nil, input.Errorf("--paths is %d; a suite holds at most %d cases", exploring.Paths, suite.MaxCases)
	case exploring.Paths > 0 && exploring.Out == "":
		return nil, input.Errorf("--paths needs --out")
	}
	if err := folder.RefuseUsed(exploring.Out); err != nil {
		return nil, err
	}
	job, modelled, err := loadScenario(name, exploring.Overrides)
	if err != nil {
		return nil, err
	}
	if job.IsOutside() {
		return nil, input.Errorf("only a model's own handlers can be explored; name the model file in place of %s", name)
	}
	model, err := modelled.Load()
	if err != nil {
		return nil, job.Blame("system", err)
	}
	exploration, err := model.Explore(ctx, exploring.MaxStates)
	if errors.Is(err, catalog.ErrTooLarge) {
		return nil, input.Errorf("%w; narrow it, raise --max-states, or test it with train", err)
	} else if err != nil {
		return nil, err
	}
	result := &Explored{Exploration: exploration}
	if exploring.Out == "" {
		return result, nil
	}
	return result, result.write(ctx, job, name, exploring)
}

func (e *Explored) write(ctx context.Context, job *setup.Job, source string, exploring Exploring) error {
	tests := e.Covering()
	if exploring.Paths > 0 {
		e.AllPaths = new(bool)
		tests, *e.AllPaths = e.Paths(exploring.Paths)
	}
	if e.Cases = len(tests); e.Cases == 0 && len(e.Mistakes) > 0 {
		return input.Errorf("%s", e.Mistakes[0].Error)
	}
	steps := 0
	for _, test := range tests {
		steps += len(test.Actions)
	}
	if steps > maxGeneratedSteps {
		return input.Errorf("the suite would have %d steps, and the limit is %d; ask for fewer --paths, or set a shorter system.horizon", steps, maxGeneratedSteps)
	}
	sequences := make([]mutation.Sequence, len(tests))
	for i, test := range tests {
		sequences[i] = mutation.Sequence{Name: test.Name, Actions: test.Actions}
	}
	game, err := job.OpenGame(ctx)
	if err != nil {
		return err
	}
	defer game.Close()
	entries, err := suites.Record(ctx, job, game, sequences)
	if err != nil {
		return err
	}
	return suites.Write(exploring.Out, entries, "scenario", source, e)
}
