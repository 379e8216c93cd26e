package corridor

import (
	"math"
	"testing"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if within := math.Abs(got-want) <= tolerance; !within {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestHandWorkedMetrics(t *testing.T) {
	var first, second Meter
	first.Begin(2)
	first.Elapse(10)
	first.Reconfigure(2, []int{0})
	first.Reconfigure(1, nil)
	first.Achieve(1, 4, []int{0})
	first.Achieve(6, 8, []int{1})
	first.Spend(3, 10)
	second.Begin(1)
	second.Elapse(30)
	second.Achieve(9, 10, nil)
	second.Spend(1, 10)

	m := Rate(0.25, first, second)
	near(t, "tp", m.Time, ((0.7+0.9)/2+1)/2, 1e-12)
	near(t, "qp", m.Quality, ((0.25+0.75)/2+0.9)/2, 1e-12)
	near(t, "p", m.Overall, 0.75, 1e-12)
	near(t, "WAT", *m.WAT, 37.0/3, 1e-12)
	near(t, "A", m.Availability, 37.0/40, 1e-12)
	near(t, "U", m.Unavailability, 3.0/40, 1e-12)
	near(t, "perf", *m.Perf, 0.8, 1e-12)
	near(t, "reconfigurations", m.Reconfigurations, 1, 0)
	near(t, "agents in each", m.Involved, 1.5, 0)
	if wat := Rate(0.5, second).WAT; wat != nil {
		t.Errorf("without adaptation, WAT is %v", *wat)
	}
}

// These are tp, qp and p from the thesis's table 8.2.
func TestPublishedOverallPerformance(t *testing.T) {
	for _, row := range [][3]float64{
		{0.9728, 0.5909, 0.7819}, {0.8579, 0.9432, 0.9005}, {0.8596, 0.7022, 0.7809},
		{0.9963, 0.4987, 0.7475}, {1, 0.7560, 0.8780}, {1, 0.5779, 0.7889},
	} {
		var meter Meter
		meter.Begin(6)
		meter.Elapse(1000)
		meter.Reconfigure(1000*(1-row[0]), nil)
		meter.Achieve(484*row[1], 484, nil)
		near(t, "p", Rate(0.5, meter).Overall, row[2], 0.0001)
	}
}

func TestStepsNeeded(t *testing.T) {
	near(t, "the steps for 0.01", float64(StepsNeeded(0.01)), 9604, 0)
	near(t, "the steps for 0.05", float64(StepsNeeded(0.05)), 385, 0)
}
