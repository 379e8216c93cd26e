package cell

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// Contenders offers both mechanisms for measuring.
func (c *Config) Contenders() ([]corridor.Contender, error) { return contenders(c) }

// Contenders offers both mechanisms for measuring.
func (c *PillsConfig) Contenders() ([]corridor.Contender, error) { return contenders(c) }

func contenders(config configurable) (all []corridor.Contender, err error) {
	written, err := config.rules()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"central", "coalition"} {
		r := *written
		r.settings.Mechanism, r.settings.Repair = name, "all"
		r.listMoves()
		all = append(all, corridor.Contender{Name: name, Run: r.measure})
	}
	return all, nil
}

// measure lets every part fail and be repaired at its own rate. Quality is the number of
// steps applied to workpieces, beside that of a twin plant in which nothing fails.
func (r *rules) measure(seed int64, length int, meter *corridor.Meter) error {
	plant, twin, random := newLane(r), newLane(r), env.NewRandom(seed, "world")
	var applied, best float64
	var due []move
	meter.Begin(len(r.agents))
	for range length {
		due = due[:0]
		for _, m := range r.moves[1:] {
			if random.Float64() >= r.rate(m) {
				continue
			}
			if plant.allows(m) {
				due = append(due, m)
			}
			if m.kind != cause && twin.allows(m) {
				twin.apply(m)
			}
		}
		for _, m := range due {
			plant.apply(m)
		}
		applied += numeric.Truth(plant.world.flow(r.underWay).applied)
		best += numeric.Truth(twin.world.flow(r.underWay).applied)
		twin.oracle.Run()
		if plant.oracle.Run().Reconfigured {
			var involved []int
			for a := range plant.mechanism.involved.all() {
				involved = append(involved, int(a))
			}
			meter.Reconfigure(float64(plant.mechanism.duration()), involved)
		}
		meter.Elapse(1)
	}
	meter.Achieve(applied, max(best, applied), nil)
	return nil
}
