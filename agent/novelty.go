package agent

import (
	"hash/fnv"
	"io"
	"math"
)

// novelty learns, for one kind of failure, how likely one from a given observation is to be
// new. Signatures are opaque, so it measures how far apart failures of one signature lie in
// each field, and how often failures at each distance from the known ones turned out new.
type novelty struct {
	// Sites has the observation before each remembered failure.
	Sites []float32
	Added int
	// First finds the site of a signature by its hash.
	First map[uint64][]float32
	// Squares sums each field's squared difference over Repeats. Scales is its inverse root mean.
	Squares []float64
	Repeats float64
	Scales  []float32
	// Rings records how often a failure at each distance was new.
	Rings [len(ringEdges) + 1]record
}

// ringEdges sorts distances, in units of the spread within a signature.
var ringEdges = [...]float32{1e-3, 0.5, 1, 2}

// siteFloats bounds the memory for sites, and the time that a look-up takes.
const siteFloats = 1 << 15

func newNovelty(fields int) novelty {
	n := novelty{First: map[uint64][]float32{}, Squares: make([]float64, fields), Scales: make([]float32, fields)}
	n.rescale()
	return n
}

// rescale makes any difference count as far in a field where repeats never differ.
func (n *novelty) rescale() {
	for i, squares := range n.Squares {
		n.Scales[i] = float32(min(math.Sqrt((n.Repeats+1)/squares), 1e6))
	}
}

// ring counts the edges between an observation and the nearest site.
func (n *novelty) ring(observation []float32) int {
	ring, scales := len(ringEdges), n.Scales[:len(observation)]
	// The field that set one site apart is likely to set the next apart too, so it is tried first.
	telling := 0
	for sites := n.Sites; len(sites) > 0 && ring > 0; {
		site, edge := sites[:len(observation)], ringEdges[ring-1]
		isApart := func(i int) bool {
			apart := (site[i] - observation[i]) * scales[i]
			return apart >= edge || apart <= -edge
		}
		if !isApart(telling) {
			for telling = 0; telling < len(site) && !isApart(telling); {
				telling++
			}
		}
		if telling < len(site) {
			sites = sites[len(site):]
		} else {
			ring, telling = ring-1, 0
		}
	}
	return ring
}

// chance is that of a failure from this observation being new. Until experience says
// otherwise, it rises from almost none at a known site to certainty far from all.
func (n *novelty) chance(observation []float32) float32 {
	ring := n.ring(observation)
	prior := (float64(ring) + 0.02) / (float64(len(ringEdges)) + 0.02)
	return float32((n.Rings[ring].Hits + prior) / (n.Rings[ring].Tries + 1))
}

func (n *novelty) add(observation []float32, signature string, isNew bool) {
	const kept = 0.98
	ring := n.ring(observation)
	n.Rings[ring].add(isNew, kept)

	hash, most := fnv.New64a(), max(siteFloats/len(observation), 64)
	_, _ = io.WriteString(hash, signature)
	if first, known := n.First[hash.Sum64()]; known {
		n.Repeats++
		for i, value := range observation {
			n.Squares[i] += float64(value-first[i]) * float64(value-first[i])
		}
		n.rescale()
	} else if len(n.First) < most {
		n.First[hash.Sum64()] = append([]float32(nil), observation...)
	}

	// A repeat close to a known site says nothing more.
	if ring < 2 && !isNew {
		return
	}
	if n.Added < most {
		n.Sites = append(n.Sites, observation...)
	} else {
		copy(n.Sites[n.Added%most*len(observation):], observation)
	}
	n.Added++
}
