// Package compress replaces a suite by a few cases such that the system behaves, in every
// original, much as it does in one of them (Reichstaller, 2020, chapter 6.3).
package compress

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
)

// The methods.
const (
	// Cover starts from Farthest and swaps cases, for a smaller radius and mean.
	Cover = "cover"
	// Farthest keeps the case that is farthest from those already kept, again and again.
	Farthest = "farthest"
	// Autoencoder decodes new inputs from a grid in a variational autoencoder's latent space.
	Autoencoder = "vae"
	// Pivot is Autoencoder with each input's distances to a few others appended to it.
	Pivot = "pivot"
	// Random keeps a uniform sample.
	Random = "random"
)

// Methods lists them, the best first.
var Methods = []string{Cover, Farthest, Autoencoder, Pivot, Random}

// MaxPairs bounds the size times the number of cases.
const MaxPairs = 200_000_000

// Suite is a suite made ready for compression.
type Suite struct {
	spec    *env.Spec
	solo    *env.Solo
	measure distance.Measure
	backend nn.Backend
	seed    int64

	inputs []input
	*table
	coding *coding
	// models has the autoencoders trained so far, by method.
	models map[string]*model
}

// New plays each original up to its state. The seed decides all that the methods draw.
func New(ctx context.Context, game env.Game, originals []cases.Fitted, measure distance.Measure, backend nn.Backend, seed int64) (*Suite, error) {
	s := &Suite{spec: game.Spec(), solo: env.NewSolo(game, 0), measure: measure, backend: backend, seed: seed, models: map[string]*model{}}
	for _, original := range originals {
		in, err := s.read(original)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %w", original.Name, err)
		}
		s.inputs = append(s.inputs, in)
	}
	// Wherever cases tie, the earliest wins.
	slices.SortStableFunc(s.inputs, func(a, b input) int {
		return cmp.Or(cmp.Compare(b.Case.Risk, a.Case.Risk), cmp.Compare(len(a.Actions), len(b.Actions)))
	})
	s.table, s.coding = newTable(s.inputs, measure), newCoding(s.spec, s.inputs)
	return s, nil
}

// choose returns at most size inputs.
func (s *Suite) choose(ctx context.Context, method string, size int) ([]input, error) {
	size = min(size, len(s.inputs))
	switch method {
	case Autoencoder, Pivot:
		return s.generate(ctx, s.model(method), size)
	case Random:
		return s.sample(size, env.NewRandom(s.seed, "sample")), nil
	}
	kept := distance.FarthestFirst(len(s.behaviours), size, equalWorth, s.between)
	if method == Cover && size < len(s.behaviours) {
		kept = refine(ctx, s.table, kept, env.NewRandom(s.seed, "swaps"))
	}
	return s.fill(kept, size), ctx.Err()
}

func equalWorth(int) float64 { return 1 }

func (s *Suite) sample(size int, random *env.Random) (kept []input) {
	for _, i := range random.Perm(len(s.inputs))[:size] {
		kept = append(kept, s.inputs[i])
	}
	return kept
}

// fill takes a case for each behaviour. If that leaves room, it adds those least alike in their numbers.
func (s *Suite) fill(behaviours []int, size int) (kept []input) {
	const outweighing = 1e30
	worth := slices.Repeat([]float64{1}, len(s.inputs))
	for _, b := range behaviours {
		first := s.behaviours[b].first
		kept, worth[first] = append(kept, s.inputs[first]), outweighing
	}
	if len(kept) == size {
		return kept
	}
	const slight = 1e-9
	apart := func(a, b int) float64 { return slight + numeric.SquaredGap(s.coding.rows[a], s.coding.rows[b]) }
	for _, i := range distance.FarthestFirst(len(s.inputs), size, func(i int) float64 { return worth[i] }, apart)[len(kept):] {
		kept = append(kept, s.inputs[i])
	}
	return kept
}
