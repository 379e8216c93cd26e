package corridor

import "math"

// Metrics rate a mechanism (Eberhardinger 2018, chapter 8).
type Metrics struct {
	// Time is the share of an agent's time not spent reconfiguring, and Quality its share
	// of the best possible. Both are means over agents, then over runs.
	Time    float64 `json:"tp"`
	Quality float64 `json:"qp"`
	Overall float64 `json:"p"`

	// The older metrics take the system as a whole, and pool the runs. WAT is working time
	// over adaptation time, or nil without adaptation. Perf is nil without costs.
	WAT            *float64 `json:"wat"`
	Availability   float64  `json:"availability"`
	Unavailability float64  `json:"unavailability"`
	Perf           *float64 `json:"perf"`

	// Reconfigurations is the mean for a run, and Involved that of agents in one.
	Reconfigurations float64 `json:"reconfigurations"`
	Involved         float64 `json:"agents_per_reconfiguration"`
}

// Rate works out the metrics of one or more runs. Quality weighs 1 - timeWeight.
func Rate(timeWeight float64, runs ...Meter) Metrics {
	var metrics Metrics
	var pool Meter
	for _, run := range runs {
		var time, quality float64
		for _, agent := range run.agents {
			time += share(run.duration-agent.adapting, run.duration)
			quality += share(agent.quality, agent.best)
		}
		metrics.Time += share(time, float64(len(run.agents)))
		metrics.Quality += share(quality, float64(len(run.agents)))
		pool.Elapse(run.duration)
		pool.Spend(run.cost, run.worstCost)
		pool.adapting += min(run.adapting, run.duration)
		pool.reconfigurations += run.reconfigurations
		pool.involved += run.involved
	}
	count, working := float64(len(runs)), pool.duration-pool.adapting
	metrics.Time /= count
	metrics.Quality /= count
	metrics.Overall = timeWeight*metrics.Time + (1-timeWeight)*metrics.Quality
	metrics.Availability = share(working, pool.duration)
	metrics.Unavailability = 1 - metrics.Availability
	metrics.Reconfigurations = float64(pool.reconfigurations) / count
	metrics.Involved = float64(pool.involved) / float64(max(1, pool.reconfigurations))
	if pool.adapting > 0 {
		metrics.WAT = new(working / pool.adapting)
	}
	if pool.worstCost > 0 {
		metrics.Perf = new(1 - share(pool.cost, pool.worstCost))
	}
	return metrics
}

// share lies from 0 to 1. Where nothing was possible, nothing was missed.
func share(part, whole float64) float64 {
	if whole <= 0 {
		return 1
	}
	return min(max(part/whole, 0), 1)
}

// StepsNeeded is how many independent steps give a mean within precision at 95% confidence,
// whatever the distribution of values from 0 to 1.
func StepsNeeded(precision float64) int {
	const z, highestVariance, rounding = 1.96, 0.25, 1e-9
	return int(math.Ceil(z*z*highestVariance/(precision*precision) - rounding))
}
