package grid

import (
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// parameter is one number of a configuration. The tester chooses them in this order.
type parameter int

const (
	plants parameter = iota
	groups
	minCount
	maxCount
	minSize
	maxSize
	acquaintances
	candidates
	integrations
	particles
	fromCurrent
	randomMoves
	ownMoves
	iterations
	parameterCount
)

var parameterKeys = [parameterCount]string{
	"plants", "groups", "min_count", "max_count", "min_size", "max_size",
	"spada.acquaintances", "spada.candidates", "spada.integrations",
	"psopp.particles", "psopp.from_current", "psopp.random_moves", "psopp.own_moves", "psopp.iterations",
}

func (p parameter) String() string {
	return parameterKeys[p][strings.IndexByte(parameterKeys[p], '.')+1:]
}

// geometric parameters matter by their order of magnitude.
func (p parameter) geometric() bool { return groups <= p && p <= maxSize }

// configuration holds a value for each parameter.
type configuration [parameterCount]int

// ranges holds what is still open of each parameter.
type ranges [parameterCount]Range

func (c *Config) ranges() ranges {
	s, p := c.SPADA, c.PSOPP
	return ranges{
		c.Plants, c.Groups, c.MinCount, c.MaxCount, c.MinSize, c.MaxSize, s.Acquaintances, s.Candidates, s.Integrations,
		p.Particles, p.FromCurrent, p.RandomMoves, p.OwnMoves, p.Iterations,
	}
}

// parameters lists those that the mechanism has.
func (c *Config) parameters() []parameter {
	own := []parameter{particles, fromCurrent, randomMoves, ownMoves, iterations}
	if c.Mechanism == spadaName {
		own = []parameter{acquaintances, candidates, integrations}
	}
	return append([]parameter{plants, groups, minCount, maxCount, minSize, maxSize}, own...)
}

// choices lists the parameters that the config leaves to the tester.
func (c *Config) choices() []parameter {
	open := c.ranges()
	return slices.DeleteFunc(c.parameters(), func(p parameter) bool {
		return open[p][0] == open[p][1] || p == maxCount && c.FixedCount
	})
}

// obstacle returns a parameter whose range rules out every configuration of n plants, if any does.
func (r *ranges) obstacle(n int, fixedCount bool) (parameter, bool) {
	fewest, most := r[minCount][0], r[maxCount][1]
	if fixedCount {
		fewest, most = max(fewest, r[maxCount][0]), min(most, r[minCount][1])
	}
	switch {
	case r[fromCurrent][0] > r[particles][1]:
		return fromCurrent, true
	case r[randomMoves][0]+r[ownMoves][0] > 100:
		return ownMoves, true
	case 2*r[groups][0] > n:
		return groups, true
	case fewest > most || 2*r[maxCount][0] > n:
		return maxCount, true
	case 2*fewest > n:
		return minCount, true
	case fewest*r[minSize][0] > n:
		return minSize, true
	case r[maxSize][0] > n || min(most, n/r[minSize][0])*r[maxSize][1] < n:
		return maxSize, true
	}
	return 0, false
}

var obstacles = [parameterCount]string{
	fromCurrent: "cannot be more than the particles",
	ownMoves:    "and random_moves cannot sum to more than 100",
	groups:      "cannot be more than half the plants",
	maxCount:    "must be from min_count to half the plants, and equal min_count with fixed_count",
	minCount:    "cannot be more than half the plants",
	minSize:     "times min_count cannot be more than the plants",
	maxSize:     "must be at most the plants, and let them be divided within min_size and max_count",
}

func (c *Config) validateRanges() error {
	open := c.ranges()
	for p, span := range open {
		if err := setting.Ordered(parameterKeys[p], span); err != nil {
			return err
		}
	}
	if len(open.options(plants, c.FixedCount, nil)) > 0 {
		return nil
	}
	p, _ := open.obstacle(c.Plants[1], c.FixedCount)
	return setting.Errorf(parameterKeys[p], "%s; no grid of %d to %d plants fits these ranges", obstacles[p], c.Plants[0], c.Plants[1])
}

// options appends the values of p from which a whole configuration can still be reached.
// The number of plants must be settled first.
func (r *ranges) options(p parameter, fixedCount bool, values []int32) []int32 {
	trial := *r
	for value := r[p][0]; value <= r[p][1]; value++ {
		trial[p] = Range{value, value}
		if _, blocked := trial.obstacle(trial[plants][0], fixedCount); !blocked {
			values = append(values, int32(value))
		}
	}
	return values
}

// levels is how many ways there are to choose a parameter: its lowest option, six bands, its highest.
const levels = 8

var levelNames = [levels]string{"lowest", "band 1", "band 2", "band 3", "band 4", "band 5", "band 6", "highest"}

// band returns the options that a level stands for, which may be none.
func (p parameter) band(options []int32, level int) []int32 {
	last := len(options) - 1
	switch {
	case level == 0:
		return options[:1]
	case level == levels-1:
		return options[max(1, last):]
	case last < 2:
		return nil
	}
	inner := options[1:last]
	edge := func(band int) int {
		if !p.geometric() || band == 0 || band == levels-2 {
			return len(inner) * band / (levels - 2)
		}
		lowest, highest := float64(inner[0]), float64(options[last])
		at, _ := slices.BinarySearch(inner, int32(math.Round(lowest*math.Pow(highest/lowest, float64(band)/(levels-2)))))
		return at
	}
	return inner[edge(level-1):edge(level)]
}
