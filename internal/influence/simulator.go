package influence

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/sheet"
)

// TextColumns is how many of the first columns of a simulated log are not numbers.
const TextColumns = 2

// sky is the wind in m/s and the radiation in W/m².
type sky struct{ wind, radiation float64 }

// next is a Markov step: each of the two either drifts or is replaced as a front passes.
func (s sky) next(random *rand.Rand) sky {
	const front, windScale, windDrift, brightest, radiationDrift = 0.3, 8, 0.3, 1000, 20
	s.wind = math.Abs(s.wind + windDrift*random.NormFloat64())
	s.radiation = min(brightest, math.Abs(s.radiation+radiationDrift*random.NormFloat64()))
	if random.Float64() < front {
		s.wind = windScale * math.Sqrt(random.ExpFloat64()) // Weibull, of shape 2
	}
	if random.Float64() < front {
		s.radiation = brightest * random.Float64()
	}
	return s
}

// station is a simulated power plant. Output is a share of its rated power.
type station struct {
	kind                 string
	river, output, trust float64
}

var simulatedKinds = []string{"solar", "wind", "biogas", "hydro"}

func (p *station) produce(local sky, random *rand.Rand) float64 {
	const cutIn, rated, cutOut, overcast, outage = 3, 12, 25, 300, 0.005
	switch p.kind {
	case "solar":
		// Wind cools the panels.
		return local.radiation / 1000 * (0.9 + 0.1*min(1, local.wind/rated))
	case "wind":
		if local.wind < cutIn || local.wind > cutOut {
			return 0
		}
		return min(1, (math.Pow(local.wind, 3)-math.Pow(cutIn, 3))/(math.Pow(rated, 3)-math.Pow(cutIn, 3))) //nolint:staticcheck // Powers read better.
	case "hydro":
		rain := max(0, 1-local.radiation/overcast)
		p.river = (p.river + rain) / 2
		return 0.25 + 0.75*p.river
	}
	if random.Float64() < outage {
		return 0
	}
	return 0.9
}

// step has the plant predict that its output stays as it is. Trust moves halfway to the
// prediction's accuracy. A log shows neither the site's own weather nor the meter's error.
func (p *station) step(reported sky, random *rand.Rand) {
	const siteNoise, meterNoise, negligible = 0.02, 0.01, 0.05
	noisy := func(value, spread float64) float64 { return value * (1 + spread*random.NormFloat64()) }
	predicted := p.output
	p.output = noisy(p.produce(sky{noisy(reported.wind, siteNoise), noisy(reported.radiation, siteNoise)}, random), meterNoise)
	accuracy := 1 - math.Abs(p.output-predicted)/max(p.output, predicted, negligible)
	p.trust = (p.trust + accuracy) / 2
}

// Simulate returns the logs of solar, wind, biogas and hydro plants in turn, each under weather of its own.
func Simulate(plants, steps int, seed int64) sheet.Stream {
	const warmUp = 20
	format := func(value float64, decimals int) string { return strconv.FormatFloat(value, 'f', decimals, 64) }
	return sheet.Stream{Header: []string{"plant", "kind", "step", "wind", "radiation", "trust"}, Rows: func(yield func([]string) bool) {
		for i := range plants {
			p := station{kind: simulatedKinds[i%len(simulatedKinds)]}
			name := fmt.Sprint(p.kind, "-", i/len(simulatedKinds)+1)
			weather, site, now := env.NewRandom(seed, "weather of "+name), env.NewRandom(seed, name), sky{}
			for step := 1 - warmUp; step <= steps; step++ {
				now = now.next(weather.Rand)
				p.step(now, site.Rand)
				if step > 0 && !yield([]string{name, p.kind, strconv.Itoa(step), format(now.wind, 2), format(now.radiation, 1), format(p.trust, 4)}) {
					return
				}
			}
		}
	}}
}
