package evolve_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cell"
	"github.com/gauntlet/gauntlet/suite/evolve"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

var settings = evolve.Settings{Size: 3, Length: 8, Population: 10, Generations: 60}

func open(t *testing.T) (env.Game, *evolve.Space) {
	game, err := cell.New(cell.DefaultConfig(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return game, evolve.NewSpace(mutation.NewScorer(game, 0), game.Spec(), settings, 101)
}

func TestScoresAreTrueAndMemoryChangesNothing(t *testing.T) {
	_, shared := open(t)
	for _, aggregation := range evolve.Aggregations {
		for _, method := range evolve.Methods {
			game, fresh := open(t)
			want, freshErr := fresh.Search(t.Context(), method, aggregation, func(int) {})
			got, err := shared.Search(t.Context(), method, aggregation, func(int) {})
			if err := errors.Join(freshErr, err); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s by %s depends on earlier searches: %s", method, aggregation, diff)
			}
			matrix, err := mutation.Build(t.Context(), game, got.Suite, 1)
			if err != nil {
				t.Fatal(err)
			}
			if score := matrix.Tally(matrix.All()).Score; score != got.Score || score.Cases > settings.Size || score.Steps > settings.Size*settings.Length {
				t.Errorf("%s by %s claims %+v and has %+v", method, aggregation, got.Score, score)
			}
			if aggregation == evolve.Sum && got.Score.Sum <= got.Curve[0] {
				t.Errorf("%s by %s never improved: %v", method, aggregation, got.Curve)
			}
			if share := float64(got.Evaluations) / float64(settings.Expected(method)); share < 0.75 || share > 1.25 {
				t.Errorf("%s made %.2f of the expected evaluations", method, share)
			}
		}
	}
}

func TestAnInterruptionEndsEveryMethod(t *testing.T) {
	for _, method := range evolve.Methods {
		_, space := open(t)
		ctx, stop := context.WithCancel(t.Context())
		if _, err := space.Search(ctx, method, evolve.Max, func(int) { stop() }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", method, err)
		}
		stop()
	}
}
