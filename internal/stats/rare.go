package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// NormalQuantile is exact far into the lower tail, which math.Erfcinv is not.
func NormalQuantile(p float64) float64 { return distuv.UnitNormal.Quantile(p) }

// Binomial is the share of hits among trials, with Clopper and Pearson's exact interval.
func Binomial(hits, trials int64) Estimate {
	const tail = (1 - Confidence) / 2
	k, n, share := float64(hits), float64(trials), Estimate{High: 1}
	if hits > 0 {
		share.Value, share.Low = k/n, distuv.Beta{Alpha: k, Beta: n - k + 1}.Quantile(tail)
	}
	if hits < trials {
		share.High = distuv.Beta{Alpha: k + 1, Beta: n - k}.Quantile(1 - tail)
	}
	return share
}

// Weighted counts rare events of unequal weight.
type Weighted struct {
	Count                 int64
	Sum, Squares, Largest float64
}

// Add counts an event.
func (w *Weighted) Add(weight float64) {
	w.Count, w.Sum, w.Squares, w.Largest = w.Count+1, w.Sum+weight, w.Squares+weight*weight, max(w.Largest, weight)
}

// Effective is how many events of equal weight would be as precise.
func (w Weighted) Effective() float64 {
	if w.Squares == 0 {
		return 0
	}
	return w.Sum * w.Sum / w.Squares
}

// Rate is the weight for each trial, with Fay and Feuer's gamma interval, whose upper end
// allows for one more event of the largest weight.
func (w Weighted) Rate(trials int64) Estimate {
	const tail = (1 - Confidence) / 2
	quantile := func(mean, variance, p float64) float64 {
		if variance == 0 {
			return 0
		}
		return math.Min(distuv.Gamma{Alpha: mean * mean / variance, Beta: 1}.Quantile(p)*variance/mean/float64(trials), 1)
	}
	return Estimate{min(w.Sum/float64(trials), 1), quantile(w.Sum, w.Squares, tail), quantile(w.Sum+w.Largest, w.Squares+w.Largest*w.Largest, 1-tail)}
}
