package dataset

import (
	"math"

	"github.com/gauntlet/gauntlet/train"
)

// ScanMetrics visits the rows of a run's metrics, with what the table keeps of each.
func ScanMetrics(run string, visit func(train.Metrics) error) error {
	return Scan(run, "metrics", func(p *Part) (err error) {
		step, episodes, updates := p.Wholes("step"), p.Wholes("episodes"), p.Wholes("updates")
		failures, distinctFailures := p.Wholes("failures"), p.Wholes("distinct_failures")
		risk, distinctRisk := p.Reals("risk"), p.Reals("distinct_risk")
		episodeReward, epsilon, loss := p.Reals("episode_reward"), p.Reals("epsilon"), p.Reals("loss")
		for i := 0; i < p.Rows && err == nil; i++ {
			m := train.Metrics{Epsilon: epsilon.Value(i), Updates: updates.Value(i), Loss: orNaN(loss, i), EpisodeReward: orNaN(episodeReward, i)}
			m.Steps, m.Episodes, m.Failures, m.DistinctFailures = step.Value(i), episodes.Value(i), failures.Value(i), distinctFailures.Value(i)
			m.Risk, m.DistinctRisk = risk.Value(i), distinctRisk.Value(i)
			err = visit(m)
		}
		return err
	})
}

func orNaN(column Column[float64], row int) float64 {
	if !column.IsValid(row) {
		return math.NaN()
	}
	return column.Value(row)
}
