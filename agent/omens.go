package agent

import "math"

// omens learns which faults will make the system adapt. Each fault is tried too seldom to learn
// that of it alone. But observations often say something of every part in turn, such as whether
// it is in use, so omens seeks the run of fields, one for each fault, that best foretells how
// much a fault stirs the system.
type omens struct {
	// Runs has the moments of the run that starts at each field.
	Runs        []moments
	Count       float64
	Sum, Square float64
	// Best is the start of the most telling run, and Slope its correlation for each unit of
	// the field, or 0 while no run is beyond chance.
	Best  int
	Slope float64
}

type moments struct{ Sum, Square, Product float64 }

func newOmens(fields, faults int) omens { return omens{Runs: make([]moments, max(fields-faults+1, 0))} }

// add takes in the observation before a fault, and how much that stirred the system.
func (o *omens) add(fault int, before []float64, stir float64) {
	o.Count, o.Sum, o.Square = o.Count+1, o.Sum+stir, o.Square+stir*stir
	// Among many runs, the best of those that mean nothing scores about this.
	highest := 2 * math.Log(float64(len(o.Runs)+1)) / o.Count
	o.Slope = 0
	for start := range o.Runs {
		run, value := &o.Runs[start], before[start+fault]
		run.Sum, run.Square, run.Product = run.Sum+value, run.Square+value*value, run.Product+value*stir
		spread := o.Count*run.Square - run.Sum*run.Sum
		correlation := (o.Count*run.Product - run.Sum*o.Sum) / math.Sqrt(spread*(o.Count*o.Square-o.Sum*o.Sum))
		if squared := correlation * correlation; squared > highest && !math.IsInf(squared, 0) {
			o.Best, o.Slope, highest = start, correlation*o.Count/math.Sqrt(spread), squared
		}
	}
}

// promise is how much to favour a fault: above 1 if it should stir the system more than most.
func (o *omens) promise(fault int, observation []float64) float64 {
	if o.Slope == 0 {
		return 1
	}
	deviation := observation[o.Best+fault] - o.Runs[o.Best].Sum/o.Count
	return math.Exp(4 * min(max(o.Slope*deviation, -1), 1))
}
