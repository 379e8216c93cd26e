// Package grid is a smart grid that organises itself (Eberhardinger 2018).
//
// Power plants are partitioned into virtual power plants. Each plant has a trust, the
// accuracy of its predictions, which the weather of its region moves. When the virtual
// power plants grow too dissimilar in trust, or their schedules are late too often, a
// mechanism partitions the plants anew: SPADA or PSOPP, each with its published bugs as
// switches.
//
// The tester first chooses the configuration, one parameter a step. From then on it
// chooses the next weather of one region, while the others follow the Markov profile.
package grid

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
)

// New returns the game. With an influence function, that gives the plants' trust. Without
// one, each weather state adds a delta to it, drawn for each group.
func New(config Config, influence Influence, lanes int) (env.Game, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	r := newRules(config, influence)
	game := env.Copies(r.spec(), lanes, func() env.Lane { return newLane(r) })
	return env.WithHorizon(game, len(r.asks)+r.Horizon), nil
}

type lane struct {
	*world
	oracle *corridor.Oracle[structure]
	seed   int64
	// chosen counts the tester's choices so far, and options holds the values open to the next.
	chosen  int
	options []int32
	// ranked holds the installed parts by size, each as its size and its number.
	ranked []int32
}

func newLane(r *rules) *lane {
	w := newWorld(r)
	mechanism := corridor.Mechanism[structure]{
		Detector: w, Distributor: &distributor{installed: &w.installed, places: make([]int32, 0, 2*maxPlants)},
	}
	if r.Mechanism == spadaName {
		mechanism.Computer = newSPADA(w)
	} else {
		mechanism.Computer = newPSOPP(w)
	}
	return &lane{
		world: w, oracle: corridor.New(r.Config.Config, &model{world: w}, mechanism),
		options: make([]int32, 0, maxPlants), ranked: make([]int32, 0, maxPlants),
	}
}

func (l *lane) Reset(start env.Start, out *env.State) error {
	l.begin(start.Seed)
	l.report(out, 1, false)
	return nil
}

func (l *lane) begin(seed int64) {
	l.forget(seed)
	l.prepare()
}

// forget undoes the tester's choices.
func (l *lane) forget(seed int64) {
	l.seed, l.chosen, l.values = seed, 0, configuration{}
	for p, span := range l.ranges() {
		if !slices.Contains(l.asks, parameter(p)) {
			l.values[p] = span[0]
		}
	}
}

// open narrows the config's ranges to the choices so far.
func (l *lane) open() ranges {
	open := l.ranges()
	for _, p := range l.asks[:l.chosen] {
		open[p] = Range{l.values[p], l.values[p]}
	}
	return open
}

func (l *lane) configured() bool { return l.chosen == len(l.asks) }

// prepare lists the options of the next choice, or after the last one founds the grid.
func (l *lane) prepare() {
	if l.configured() {
		if l.FixedCount {
			l.values[maxCount] = l.values[minCount]
		}
		l.found(l.seed)
		l.rank()
		return
	}
	open := l.open()
	l.options = open.options(l.asks[l.chosen], l.FixedCount, l.options[:0])
}

// choose lets the seed pick within a band. Each parameter has a stream of its own, so that
// changing one choice leaves the others as they were.
func (l *lane) choose(band []int32) {
	p := l.asks[l.chosen]
	l.nature.Reseed(l.seed, parameterKeys[p])
	l.values[p] = int(band[int(l.nature.Float64()*float64(len(band)))])
	l.chosen++
	l.prepare()
}

func (l *lane) Step(action env.Action, out *env.State) error {
	if !l.configured() {
		p := l.asks[l.chosen]
		band := p.band(l.options, action.Index%levels)
		if action.Index/levels != l.chosen || len(band) == 0 {
			return fmt.Errorf("the action is not one of the choices left for %s", p)
		}
		l.choose(band)
		l.report(out, 1, false)
		return nil
	}
	index := action.Index - l.firstWeather()
	region := index / len(l.transitions)
	if index < 0 || region >= l.regions() || l.transitions[index%len(l.transitions)].from != l.sky(region) {
		return fmt.Errorf("action %d does not continue the weather of a region with plants", action.Index)
	}
	l.advance(region, l.transitions[index%len(l.transitions)].to)
	margin := l.headroom()
	l.covered = 0
	outcome := l.oracle.Step(out)
	if outcome.Reconfigured {
		l.settle()
		l.rank()
	}
	if len(out.Failures) == 0 {
		// Leaving the corridor is as near as a step can come to failing, but is no failure.
		const nearest = 0.01
		margin = max(margin, nearest)
	}
	l.label(out)
	l.report(out, margin, outcome.Reconfigured)
	return nil
}

func (l *lane) label(out *env.State) {
	for operation := range operations {
		if l.covered>>operation&1 != 0 {
			out.Labels = append(out.Labels, corridor.OwnLabels+operation)
		}
	}
	for _, sky := range l.Skies[:l.regions()] {
		if label := corridor.OwnLabels + operations + l.transitionAt[sky[History-2]][sky[History-1]]; !slices.Contains(out.Labels, label) {
			out.Labels = append(out.Labels, label)
		}
	}
}

func (l *lane) rank() {
	l.ranked = l.ranked[:0]
	for i := range l.installed.count() {
		l.ranked = append(l.ranked, int32(len(l.installed.part(i))*maxPlants+i))
	}
	slices.Sort(l.ranked)
}

func (l *lane) report(out *env.State, margin float64, reorganised bool) {
	clear(out.Observation)
	clear(out.Measurements)
	clear(out.Mask)
	out.Measurements[0] = margin
	out.Observation[0] = float64(len(l.asks) - l.chosen)
	seen := out.Observation[:1]
	for _, p := range l.observed {
		seen = append(seen, float64(l.values[p]))
	}
	if !l.configured() {
		for level := range levels {
			out.Mask[l.chosen*levels+level] = len(l.asks[l.chosen].band(l.options, level)) > 0
		}
		return
	}
	for region := range l.Weather.Regions {
		seen = append(seen, float64(l.sky(region)))
	}
	count := l.installed.count()
	seen = append(seen, float64(count), l.dissimilarity, l.headroom(), float64(l.Late.Count(l.Scheduling.Span)))
	for i := range sampleNames {
		part := l.ranked[(count-1)*i/(len(sampleNames)-1)]
		seen = append(seen, float64(part/maxPlants), l.means[part%maxPlants])
	}
	if reorganised {
		out.Measurements[1] = 1
	}
	copy(out.Measurements[2:], []float64{l.dissimilarity, float64(count), float64(l.ranked[count-1] / maxPlants)})
	for region := range l.regions() {
		for to, probability := range l.Weather.Profile[l.sky(region)] {
			if probability > 0 {
				out.Mask[l.firstWeather()+region*len(l.transitions)+l.transitionAt[l.sky(region)][to]] = true
			}
		}
	}
}
