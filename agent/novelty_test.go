package agent

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARingIsThatOfTheNearestSite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var seen [len(ringEdges) + 1]bool
	for range 2000 {
		n := novelty{Scales: []float32{1, 0.5, 2}[:1+random.IntN(3)]}
		point := func() (values []float32) {
			for range n.Scales {
				values = append(values, float32(random.IntN(12))/4)
			}
			return values
		}
		observation, nearest := point(), float32(1e9)
		for range random.IntN(8) {
			site, distance := point(), float32(0)
			for i, scale := range n.Scales {
				distance = max(distance, (site[i]-observation[i])*scale, (observation[i]-site[i])*scale)
			}
			n.Sites, nearest = append(n.Sites, site...), min(nearest, distance)
		}
		got := n.ring(observation)
		if got > 0 && nearest < ringEdges[got-1] || got < len(ringEdges) && nearest >= ringEdges[got] {
			t.Fatalf("%v is %v from %v, but in ring %d", observation, nearest, n.Sites, got)
		}
		seen[got] = true
	}
	if slices.Contains(seen[:], false) {
		t.Errorf("the rings met were %v", seen)
	}
}
