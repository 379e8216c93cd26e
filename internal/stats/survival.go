package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Wait is how long one run went until something happened or, if Censored, how long it
// went without.
type Wait struct {
	Steps    int64
	Censored bool
}

// Survival is the Kaplan-Meier estimate of how long the wait is.
type Survival struct {
	Observed int `json:"observed"`
	Censored int `json:"censored"`
	// Median is the first step by which half of the waits have ended. It and its bounds
	// are nil where they lie beyond the longest run.
	Median     *int64 `json:"median"`
	MedianLow  *int64 `json:"median_low"`
	MedianHigh *int64 `json:"median_high"`
	// Curve is the share still waiting after each step at which it falls. It starts at 1.
	Curve []Point `json:"curve"`
}

// Point is an estimate at a step.
type Point struct {
	Step int64 `json:"step"`
	Estimate
}

// KaplanMeier has Greenwood's intervals, on the log-log scale. The median's bounds are
// where those cross a half.
func KaplanMeier(waits []Wait) Survival {
	waits = slices.SortedFunc(slices.Values(waits), func(a, b Wait) int { return cmp.Compare(a.Steps, b.Steps) })
	survival, share, greenwood := Survival{Curve: []Point{}}, 1.0, 0.0
	for len(waits) > 0 {
		step, atRisk, ended := waits[0].Steps, float64(len(waits)), 0.0
		for ; len(waits) > 0 && waits[0].Steps == step; waits = waits[1:] {
			if waits[0].Censored {
				survival.Censored++
			} else {
				survival.Observed++
				ended++
			}
		}
		if ended > 0 {
			share *= 1 - ended/atRisk
			greenwood += ended / (atRisk * (atRisk - ended))
			survival.add(step, logLogInterval(share, greenwood))
		}
	}
	return survival
}

func logLogInterval(share, greenwood float64) Estimate {
	if share == 0 {
		return Estimate{}
	}
	power := math.Exp(distuv.UnitNormal.Quantile((1+Confidence)/2) * math.Sqrt(greenwood) / -math.Log(share))
	return Estimate{share, math.Pow(share, power), math.Pow(share, 1/power)}
}

func (s *Survival) add(step int64, share Estimate) {
	s.Curve = append(s.Curve, Point{step, share})
	crossing := func(first **int64, share float64) {
		// A product of fractions may miss an exact half by its rounding.
		if *first == nil && share <= 0.5+1e-9 {
			*first = &step
		}
	}
	crossing(&s.Median, share.Value)
	crossing(&s.MedianLow, share.Low)
	crossing(&s.MedianHigh, share.High)
}
