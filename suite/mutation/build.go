package mutation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gauntlet/gauntlet/env"
)

// MaxEntries bounds a matrix's sequences times its mutants. An entry takes four bytes.
const MaxEntries = 200_000_000

// ErrTooLarge marks a matrix past [MaxEntries].
var ErrTooLarge = fmt.Errorf("the limit is %d million entries", MaxEntries/1_000_000)

// pairJoint stands between the names of a pair's halves.
const pairJoint = " + "

// Build runs sequences against a game's mutants of the first order, or with order 2 against
// their pairs too. Each of the game's lanes does a share; the result does not depend on their number.
func Build(ctx context.Context, game env.Game, sequences []Sequence, order int) (*Matrix, error) {
	m, err := emptyMatrix(game.Spec().Mutants, sequences, order)
	if err != nil {
		return nil, err
	}
	lanes, errs := game.Lanes(), make([]error, len(sequences))
	var working sync.WaitGroup
	for lane := range lanes {
		working.Go(func() {
			scorer := NewPassingScorer(game, lane)
			for i := lane; i < len(sequences) && ctx.Err() == nil; i += lanes {
				if err := scorer.fill(m, i, sequences[i]); err != nil {
					errs[i] = fmt.Errorf("%s: %w", m.Sequences[i], err)
					return
				}
			}
		})
	}
	working.Wait()
	if err := cmp.Or(ctx.Err(), cmp.Or(errs...)); err != nil {
		return nil, err
	}
	return m, nil
}

func (s *Scorer) fill(m *Matrix, i int, sequence Sequence) error {
	if err := s.Verify(sequence); err != nil {
		return err
	}
	row, err := s.Kills(sequence, m.Row(i))
	if err == nil {
		_, err = s.pairKills(sequence.Start, m.Pairs, row)
	}
	return err
}

func emptyMatrix(mutants []string, sequences []Sequence, order int) (*Matrix, error) {
	columns := len(mutants)
	if order > 1 {
		columns += columns * (columns - 1) / 2
	}
	switch {
	case columns == 0:
		return nil, ErrNoMutants
	case columns*max(len(sequences), 100) > MaxEntries:
		return nil, fmt.Errorf("%d sequences and %d mutants make too large a matrix: %w, and 2 million mutants", len(sequences), columns, ErrTooLarge)
	}
	m := &Matrix{Mutants: slices.Clone(mutants), FirstOrder: len(mutants), Kills: make([]Kill, columns*len(sequences))}
	for a := 0; a < len(mutants) && order > 1; a++ {
		for b := a + 1; b < len(mutants); b++ {
			m.Mutants, m.Pairs = append(m.Mutants, mutants[a]+pairJoint+mutants[b]), append(m.Pairs, [2]int{a, b})
		}
	}
	for i, sequence := range sequences {
		m.Sequences, m.Steps = append(m.Sequences, cmp.Or(sequence.Name, fmt.Sprint("sequence ", i+1))), append(m.Steps, len(sequence.Actions))
	}
	return m, nil
}
