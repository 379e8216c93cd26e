package distance

import "math"

// Nearest returns the first of count things with the least gap.
func Nearest(count int, gap func(i int) float64) (best int) {
	least := math.Inf(1)
	for i := range count {
		if g := gap(i); g < least {
			best, least = i, g
		}
	}
	return best
}

// FarthestFirst picks n of count things. Each next one has the greatest product of its worth
// and its distance to the nearest of those already picked; of equals, the earliest wins.
func FarthestFirst(count, n int, worth func(i int) float64, apart func(picked, i int) float64) []int {
	const taken = -1
	novelty := make([]float64, count)
	for i := range novelty {
		novelty[i] = math.MaxFloat32
	}
	picked := make([]int, 0, min(n, count))
	for range cap(picked) {
		best, highest := 0, math.Inf(-1)
		for i, gap := range novelty {
			if gap == taken {
				continue
			}
			if score := worth(i) * gap; score > highest {
				best, highest = i, score
			}
		}
		picked, novelty[best] = append(picked, best), taken
		for i, gap := range novelty {
			if gap > 0 {
				novelty[i] = min(gap, apart(best, i))
			}
		}
	}
	return picked
}
