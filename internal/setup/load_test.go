package setup

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
)

// FuzzConfig holds that a config is refused as bad input, or else is saved as it was read and gives a game.
func FuzzConfig(f *testing.F) {
	for _, preset := range configs.Presets() {
		if slices.Contains([]string{"vacuum", "cell", "grid", "news", "cars-cc4", "crossing", "courier"}, preset.Name) {
			f.Add(preset.Text)
		}
	}
	f.Add([]byte(`system: {kind: vacuum, signature: {robot_x: 2}}
tester: {kind: dfp, goal: {fall: 1}}
objective: {budget: 3, novelty: 1}
phases: [{steps: 5}, {operation: 9, repeat: 2, shorten: 0.5}]
start: {fix: {robot_x: 1}}
compare: {variants: {a: {steps: 1}}, grid: {tester.batch: [1, 2]}}`))
	dir := f.TempDir()
	load := func(text []byte) (*Job, error) {
		document, err := config.Parse("config", dir, text)
		if err != nil {
			return nil, err
		}
		return Decode(document, nil)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		job, err := load(text)
		if err == nil && !job.IsOutside() {
			err = tryGame(t.Context(), job)
		}
		if err != nil {
			if !input.Is(err) {
				t.Fatal(err)
			}
			return
		}
		saved, err := config.Marshal(job.Config)
		if err != nil {
			t.Fatal(err)
		}
		if job, err = load(saved); err != nil {
			t.Fatalf("%v in\n%s", err, saved)
		}
		if again, _ := config.Marshal(job.Config); !bytes.Equal(saved, again) {
			t.Fatalf("%s\nbecame\n%s", saved, again)
		}
	})
}

func tryGame(ctx context.Context, job *Job) error {
	system, err := job.OpenGame(ctx)
	if err != nil {
		return err
	}
	defer system.Close()
	game, err := job.OnTerms(system)
	if err != nil {
		return err
	}
	_, err = job.ObjectiveFor(game.Spec())
	return cmp.Or(err, job.CheckStarts(game))
}
