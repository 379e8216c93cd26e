package grid

import (
	"slices"

	"github.com/gauntlet/gauntlet/env/corridor"
)

// workPerStep is how many plants a mechanism can look at in the time of one step.
const workPerStep = 100_000

// Contenders offers SPADA, and PSOPP with each of its objectives. The seed draws one
// configuration, whose grid and weather are the same for all three.
func Contenders(config Config, influence Influence) ([]corridor.Contender, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	contender := func(name, mechanism, objective string) corridor.Contender {
		c := config
		c.Mechanism, c.PSOPP.Objective = mechanism, objective
		// Unlike triggers would be measured along with the mechanisms.
		c.Tolerance = newRules(config, nil).Tolerance
		c.Bugs = slices.DeleteFunc(slices.Clone(c.Bugs), func(bug string) bool { return mechanismOf(bug) != mechanism })
		r := newRules(c, influence)
		return corridor.Contender{Name: name, Run: func(seed int64, steps int, meter *corridor.Meter) error {
			newLane(r).perform(seed, steps, meter)
			return nil
		}}
	}
	return []corridor.Contender{
		contender(spadaName, spadaName, homogeneous), contender(psoppName, psoppName, homogeneous), contender("psopp-k-means", psoppName, kMeans),
	}, nil
}

// perform takes quality to be the mechanism's own fitness, which is at most 1.
func (l *lane) perform(seed int64, steps int, meter *corridor.Meter) {
	for l.begin(seed); !l.configured(); {
		l.choose(l.anyBand())
	}
	meter.Begin(l.values[plants])
	for range steps {
		l.advance(-1, 0)
		meter.Elapse(1)
		if outcome := l.oracle.Run(); outcome.Reconfigured {
			time := float64(l.work) / workPerStep
			meter.Elapse(time)
			meter.Reconfigure(time, nil)
			l.settle()
		}
		meter.Achieve(1/(1+l.dissimilarity), 1, nil)
		// Values from 0 to 1 cannot deviate by more than a half.
		meter.Spend(l.dissimilarity, 0.5)
	}
}

func (l *lane) anyBand() []int32 {
	p := l.asks[l.chosen]
	l.chance.Reseed(l.seed, "level of "+parameterKeys[p])
	for {
		if band := p.band(l.options, l.chance.IntN(levels)); len(band) > 0 {
			return band
		}
	}
}
