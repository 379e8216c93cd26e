package component

import (
	"math"
	"slices"
)

// profile is what the distance needs of a configuration.
type profile struct {
	components, ancestors, bindings int
	// parameters has an entry for each parameter of interest.
	parameters []values
}

// values holds one parameter's sorted values, in percent of its range, and then ever shorter lists as they are needed.
type values [][]float64

func (m *Model) profiles(of []Configuration) []*profile {
	profiles := make([]*profile, len(of))
	for i, c := range of {
		p := &profile{components: len(c.Components), bindings: len(c.Bindings)}
		for _, component := range c.Components {
			for above := component.Parent; above != NoParent; above = c.Components[above].Parent {
				p.ancestors++
			}
		}
		for _, k := range m.kinds {
			for _, name := range k.parameters {
				low, high := k.Parameters[name].Range[0], k.Parameters[name].Range[1]
				if k.Parameters[name].Ignored || low == high {
					continue
				}
				var list []float64
				for _, at := range c.OfType(k.name) {
					list = append(list, 100*(c.Components[at].Parameters[name]-low)/(high-low))
				}
				slices.Sort(list)
				p.parameters = append(p.parameters, values{list})
			}
		}
		profiles[i] = p
	}
	return profiles
}

// log10 spares the pairwise loop a logarithm. It has 0 for 0, where the paper's weight is undefined.
var log10 = func() (table [MaxComponents + 2]float64) {
	for n := 1; n < len(table); n++ {
		table[n] = math.Log10(float64(n))
	}
	return table
}()

// distance is a weight for the structures times the sum of the parameters' scores, or the weight alone if there are none.
func (a *profile) distance(b *profile, paperWeight bool) float64 {
	gap := func(x, y int) int { return max(x-y, y-x) }
	size, shape := gap(a.components, b.components), float64(gap(a.ancestors, b.ancestors)+gap(a.bindings, b.bindings))
	weight := 1 + shape*log10[1+size]
	if paperWeight {
		weight = shape * log10[size]
	}
	if len(a.parameters) == 0 {
		return weight
	}
	sum := 0.0
	for i := range a.parameters {
		sum += score(&a.parameters[i], &b.parameters[i])
	}
	return weight * sum
}

// score is the mean difference of two lists once they are equally long, and 100 if only one is empty.
func score(a, b *values) float64 {
	sizeA, sizeB := len((*a)[0]), len((*b)[0])
	n, sum := min(sizeA, sizeB), 0.0
	if n == 0 {
		return 100 * float64(min(1, sizeA+sizeB))
	}
	other := b.shortened(n)
	for i, value := range a.shortened(n) {
		sum += math.Abs(value - other[i])
	}
	return sum / float64(n)
}

// shortened averages the closest neighbours until n values are left.
func (v *values) shortened(n int) []float64 {
	merges := len((*v)[0]) - n
	for len(*v) <= merges {
		list, closest := (*v)[len(*v)-1], 0
		for i := range len(list) - 1 {
			if list[i+1]-list[i] < list[closest+1]-list[closest] {
				closest = i
			}
		}
		*v = append(*v, slices.Concat(list[:closest], []float64{(list[closest] + list[closest+1]) / 2}, list[closest+2:]))
	}
	return (*v)[merges]
}
