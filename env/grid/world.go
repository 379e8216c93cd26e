package grid

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
)

// History is how many weather states an influence function sees.
const History = 5

// Influence is a mock of plants: it gives the next trust of each kind from the latest
// winds and radiations, oldest first. A game calls it from one goroutine, and lanes share it.
type Influence interface {
	// Version changes with the function.
	Version() string
	Kinds() int
	Trust(weather *[History][2]float64, trust []float64)
}

// world is one grid: its plants, their weather and the structure that they are in.
type world struct {
	*rules
	values configuration
	progress
	trust     []float64
	installed structure
	// nature moves the weather that the tester leaves alone, and chance is the mechanism's.
	nature, chance *env.Random

	// The seed and the configuration decide these.
	group  [maxPlants]int16
	deltas []float64
	// mocked holds the influence function's latest answers, by region and kind.
	mocked []float64
	asked  [History][2]float64

	// These are measured anew after each change.
	dissimilarity, slack, slowest float64
	means                         []float64

	// work counts the plants that the latest reorganisation looked at one after another,
	// and covered has a bit for each operation that it used.
	work    int
	covered uint
}

// progress is the part of a world that is saved as it stands.
type progress struct {
	// Skies holds each region's latest weather states, oldest first.
	Skies [maxRegions][History]uint8
	// Lowest is the least dissimilarity since the last reorganisation.
	Lowest float64
	Late   corridor.Window
}

func newWorld(r *rules) *world {
	w := &world{
		rules: r, nature: env.NewRandom(0, ""), chance: env.NewRandom(0, ""), installed: newStructure(maxPlants),
		trust: make([]float64, 0, maxPlants), means: make([]float64, 0, maxPlants), deltas: make([]float64, 0, maxPlants/2*len(r.Weather.States)),
	}
	if r.influence != nil {
		w.mocked = make([]float64, maxRegions*r.influence.Kinds())
	}
	return w
}

// found builds the grid that the values describe.
func (w *world) found(seed int64) {
	const largestDelta = 0.1
	count, groupCount := w.values[plants], w.values[groups]
	w.chance.Reseed(seed, "mechanism")
	w.nature.Reseed(seed, "world")
	random := w.nature.Rand
	w.installed.draw(bounds{count, groupCount, groupCount, 2, count}, random)
	for i := range groupCount {
		for _, member := range w.installed.part(i) {
			w.group[member] = int16(i)
		}
	}
	w.installed.draw(w.values.bounds(), random)
	w.trust, w.deltas, w.progress = w.trust[:0], w.deltas[:0], progress{}
	for range count {
		w.trust = append(w.trust, random.Float64())
	}
	for range groupCount * len(w.Weather.States) {
		w.deltas = append(w.deltas, largestDelta*(2*random.Float64()-1))
	}
	for region := range w.regions() {
		first := uint8(random.IntN(len(w.Weather.States)))
		for i := range History {
			w.Skies[region][i] = first
		}
	}
	if w.influence != nil {
		w.mock()
	}
	w.measure()
}

// regions counts those that have plants.
func (w *world) regions() int { return min(w.Weather.Regions, w.values[groups]) }

func (w *world) sky(region int) int { return int(w.Skies[region][History-1]) }

// advance gives one region, or none if it is -1, the chosen weather. The others follow the profile.
func (w *world) advance(chosenRegion, chosen int) {
	for region := range w.regions() {
		next := w.Weather.Profile.Next(w.sky(region), nil, w.nature.Rand)
		if region == chosenRegion {
			next = chosen
		}
		copy(w.Skies[region][:], w.Skies[region][1:])
		w.Skies[region][History-1] = uint8(next)
	}
	if w.influence != nil {
		w.mock()
	} else {
		w.drift()
	}
	w.measure()
	w.Lowest = min(w.Lowest, w.dissimilarity)
	w.Late.Record(w.slowest > w.Scheduling.Limit)
}

// drift adds each group's delta for its weather to its plants' trust.
func (w *world) drift() {
	var change [maxPlants / 2]float64
	for group := range w.values[groups] {
		change[group] = w.deltas[group*len(w.Weather.States)+w.sky(group%w.Weather.Regions)]
	}
	for i, trust := range w.trust {
		w.trust[i] = min(1, max(0, trust+change[w.group[i]]))
	}
}

// mock asks the influence function. Groups are dealt out by region first, then by kind.
func (w *world) mock() {
	kinds, regions := w.influence.Kinds(), w.regions()
	for region := range regions {
		for i, state := range w.Skies[region] {
			w.asked[i] = [2]float64{w.Weather.States[state].Wind, w.Weather.States[state].Radiation}
		}
		w.influence.Trust(&w.asked, w.mocked[region*kinds:][:kinds])
	}
	var trust [maxPlants / 2]float64
	for group := range w.values[groups] {
		region := group % regions
		trust[group] = w.mocked[region*kinds+(group/regions+region)%kinds]
	}
	for i := range w.trust {
		w.trust[i] = trust[w.group[i]]
	}
}

func (w *world) measure() {
	var m moments
	count := w.installed.count()
	w.means, w.slowest = slices.Grow(w.means[:0], count)[:count], 0
	for i := range count {
		members := w.installed.part(i)
		sum, squares := sums(members, w.trust)
		m.include(1, len(members), sum, squares)
		w.means[i], w.slowest = sum/float64(len(members)), max(w.slowest, float64(len(members))-sum)
	}
	w.dissimilarity = math.Sqrt(m.variance(w.clusters))
	// Means of many plants vary less, so one tolerance would not suit both small and large parts.
	w.slack = w.Tolerance * math.Sqrt(m.parts/m.plants)
}

// limit is the dissimilarity above which a reorganisation is due.
func (w *world) limit() float64 { return w.Lowest + w.slack }

// headroom is 1 just after a reorganisation, and 0 once the next is due.
func (w *world) headroom() float64 {
	late := float64(w.Late.Count(w.Scheduling.Span)) / float64(w.Scheduling.MostLate+1)
	return max(0, min((w.limit()-w.dissimilarity)/w.slack, 1-late))
}

// Detect is the system's own monitor.
func (w *world) Detect() bool {
	return w.dissimilarity > w.limit() || w.Late.Count(w.Scheduling.Span) > w.Scheduling.MostLate
}

// settle starts the monitor afresh on a new structure.
func (w *world) settle() {
	w.measure()
	w.Lowest, w.Late = w.dissimilarity, 0
}
