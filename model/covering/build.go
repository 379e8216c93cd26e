package covering

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// group is a choice of parameters, and which tuples of their values are still to be covered.
type group struct {
	parameters []int
	open       []bool
	left       int
}

type builder struct {
	*solver
	random *rand.Rand
	// groups has those with open tuples, and of has them by parameter.
	groups            []*group
	of                [][]*group
	covered, excluded int
	// valid is some row that keeps the rules.
	valid []int
}

// newGroups returns every choice of strength parameters, and how many tuples they have.
func newGroups(sizes []int, strength int) (groups []*group, tuples int, err error) {
	var choose func(chosen []int, from, size int)
	choose = func(chosen []int, from, size int) {
		switch {
		case size > MaxRows:
			err = fmt.Errorf("at strength %d the array may need more than %d rows, which is the limit", strength, MaxRows)
		case len(chosen) < strength:
			for p := from; p <= len(sizes)-strength+len(chosen) && err == nil; p++ {
				choose(append(chosen, p), p+1, size*sizes[p])
			}
		case tuples+size > MaxTuples:
			err = fmt.Errorf("at strength %d there are more than %d tuples to cover, which is the limit", strength, MaxTuples)
		default:
			groups, tuples = append(groups, &group{slices.Clone(chosen), slices.Repeat([]bool{true}, size), size}), tuples+size
		}
	}
	choose(nil, 0, 1)
	return groups, tuples, err
}

// build adds the best of some candidate rows until no valid tuple is open.
func (b *builder) build(ctx context.Context, candidates int) (rows [][]int, err error) {
	b.of = make([][]*group, len(b.sizes))
	for _, g := range b.groups {
		for _, p := range g.parameters {
			b.of[p] = append(b.of[p], g)
		}
	}
	for len(b.groups) > 0 && !b.exhausted() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		neediest := slices.MaxFunc(b.groups, func(x, y *group) int { return x.left - y.left })
		var best []int
		most := -1
		for range candidates {
			if row, gain := b.candidate(neediest); row != nil && gain > most {
				best, most = row, gain
			}
		}
		if best != nil {
			rows = append(rows, best)
			b.cover(best)
		}
		done := func(g *group) bool { return g.left == 0 }
		b.groups = slices.DeleteFunc(b.groups, done)
		for p := range b.of {
			b.of[p] = slices.DeleteFunc(b.of[p], done)
		}
	}
	return rows, nil
}

func (b *builder) cover(row []int) {
	for _, g := range b.groups {
		index := 0
		for _, p := range g.parameters {
			index = index*b.sizes[p] + row[p]
		}
		if g.open[index] {
			g.open[index], g.left, b.covered = false, g.left-1, b.covered+1
		}
	}
}

// candidate starts from an open tuple of a group, and gives the other parameters, in random order,
// the valid value that covers most. It returns no row if the group has no valid tuple left.
func (b *builder) candidate(g *group) (row []int, gain int) {
	row, whole := slices.Repeat([]int{unset}, len(b.sizes)), slices.Clone(b.valid)
	if !b.plant(g, row, whole) {
		return nil, 0
	}
	var gains, values []int
	for _, p := range b.random.Perm(len(row)) {
		if row[p] != unset {
			continue
		}
		gains, values = b.gains(row, p, gains), values[:0]
		for value := range gains {
			values = append(values, value)
		}
		b.random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		slices.SortStableFunc(values, func(x, y int) int { return cmp.Compare(gains[y], gains[x]) })
		// Whole is a valid completion throughout, so its own value is always to be had.
		for _, value := range values {
			before := whole[p]
			if row[p], whole[p] = value, value; b.fits(whole, p) {
				break
			}
			if whole[p] = before; b.complete(row, whole) {
				break
			}
		}
		gain += gains[row[p]]
	}
	return row, gain
}

// plant puts a valid open tuple into row, and a completion into whole. Invalid ones that it meets are closed.
func (b *builder) plant(g *group, row, whole []int) bool {
	for index := b.random.IntN(len(g.open)); g.left > 0; index = (index + 1) % len(g.open) {
		if !g.open[index] {
			continue
		}
		spell(index, g.parameters, b.sizes, row)
		if b.complete(row, whole) {
			return true
		}
		g.open[index], g.left, b.excluded = false, g.left-1, b.excluded+1
	}
	return false
}

// spell sets parameters to the values that a tuple's index stands for.
func spell(index int, parameters, sizes, row []int) {
	for _, p := range slices.Backward(parameters) {
		row[p], index = index%sizes[p], index/sizes[p]
	}
}

// gains counts, for each value of a parameter, the open tuples that it would complete in a row.
func (b *builder) gains(row []int, p int, gains []int) []int {
	gains = append(gains[:0], make([]int, b.sizes[p])...)
groups:
	for _, g := range b.of[p] {
		index, stride := 0, 0
		for _, q := range g.parameters {
			index, stride = index*b.sizes[q], stride*b.sizes[q]
			switch {
			case q == p:
				stride = 1
			case row[q] == unset:
				continue groups
			default:
				index += row[q]
			}
		}
		for value := range gains {
			if g.open[index+value*stride] {
				gains[value]++
			}
		}
	}
	return gains
}
