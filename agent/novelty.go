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

func (n *novelty) ring(observation []float32) (ring int) {
	nearest, scales := ringEdges[len(ringEdges)-1], n.Scales[:len(observation)]
sites:
	for sites := n.Sites; len(sites) > 0 && nearest >= ringEdges[0]; sites = sites[len(observation):] {
		var distance float32
		for i, value := range sites[:len(observation)] {
			apart := float32(math.Abs(float64((value - observation[i]) * scales[i])))
			if apart >= nearest {
				continue sites
			} else if apart > distance {
				distance = apart
			}
		}
		nearest = distance
	}
	for ring < len(ringEdges) && nearest >= ringEdges[ring] {
		ring++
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
