package grid

import (
	"math/rand/v2"
	"slices"
)

// plant is a plant's number.
type plant = int16

// structure lists the plants of each virtual power plant, or part. Nothing here keeps
// it a partitioning: a mechanism's bug can leave a plant out or list it twice.
type structure struct {
	members []plant
	// ends holds where each part's members end.
	ends []int32
}

func newStructure(plants int) structure {
	return structure{members: make([]plant, 0, plants), ends: make([]int32, 0, plants)}
}

func (s *structure) count() int { return len(s.ends) }

func (s *structure) part(i int) []plant {
	if i == 0 {
		return s.members[:s.ends[0]]
	}
	return s.members[s.ends[i-1]:s.ends[i]]
}

func (s *structure) clear() { s.members, s.ends = s.members[:0], s.ends[:0] }

func (s *structure) add(members []plant) {
	s.members = append(s.members, members...)
	s.ends = append(s.ends, int32(len(s.members)))
}

// isPartitioning reports whether no part is empty, and the members are the plants from 0 on, each once.
func (s *structure) isPartitioning() bool {
	var seen [maxPlants]bool
	for _, member := range s.members {
		if member < 0 || int(member) >= len(s.members) || seen[member] {
			return false
		}
		seen[member] = true
	}
	last := int32(0)
	for _, end := range s.ends {
		if end <= last {
			return false
		}
		last = end
	}
	return int(last) == len(s.members)
}

// bounds are the constraints on a partitioning.
type bounds struct{ plants, minCount, maxCount, minSize, maxSize int }

func (c *configuration) bounds() bounds {
	return bounds{c[plants], c[minCount], c[maxCount], c[minSize], c[maxSize]}
}

// draw makes s a random partitioning within bounds that have one.
func (s *structure) draw(b bounds, random *rand.Rand) {
	s.members, s.ends = slices.Grow(s.members[:0], b.plants)[:b.plants], s.ends[:0]
	for i := range s.members {
		j := random.IntN(i + 1)
		s.members[i] = s.members[j]
		s.members[j] = plant(i)
	}
	count := between(max(b.minCount, (b.plants+b.maxSize-1)/b.maxSize), min(b.maxCount, b.plants/b.minSize), random)
	for left := b.plants; count > 0; count-- {
		// Sizes spread evenly about the mean, so that the last parts are like the first.
		mean := left / count
		lowest, highest := max(b.minSize, left-(count-1)*b.maxSize), min(b.maxSize, left-(count-1)*b.minSize)
		spread := min(mean-lowest, highest-mean)
		left -= between(mean-spread, min(highest, mean+spread+1), random)
		s.ends = append(s.ends, int32(b.plants-left))
	}
}

func between(lowest, highest int, random *rand.Rand) int {
	return lowest + random.IntN(highest-lowest+1)
}

// shuffleFirst brings count random members to the front.
func shuffleFirst(members []plant, count int, random *rand.Rand) {
	for i := range count {
		j := i + random.IntN(len(members)-i)
		members[i], members[j] = members[j], members[i]
	}
}
