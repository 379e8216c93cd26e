package run

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
)

// leastMargin returns the system's margin and its lowest value in the steps that a run kept, or nil.
func leastMargin(dir string, spec *env.Spec) *Closest {
	at := spec.MarginIndex()
	if at < 0 {
		return nil
	}
	least := math.Inf(1)
	// A damaged part is for the report to name.
	err := dataset.Scan(dir, "steps", func(part *dataset.Part) error {
		measurements := part.Vectors("measurements")
		for row := range part.Rows {
			if values := measurements.Value(row); at < len(values) {
				least = min(least, values[at])
			}
		}
		return nil
	})
	if err != nil || math.IsInf(least, 0) || math.IsNaN(least) {
		return nil
	}
	return &Closest{Margin: spec.Margin, Least: least}
}

// Closest says how near a run that found nothing came to a failure.
type Closest struct {
	Margin string  `json:"margin"`
	Least  float64 `json:"least"`
}
