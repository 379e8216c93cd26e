package evolve

// Result is the record of an evolved suite.
type Result struct {
	System      string      `json:"system"`
	Mutants     int         `json:"mutants"`
	Method      Method      `json:"method"`
	Aggregation Aggregation `json:"aggregation"`
	Seed        int64       `json:"seed"`
	Settings
	// Score is by the aggregation.
	Score       int `json:"score"`
	Cases       int `json:"cases"`
	Steps       int `json:"steps"`
	Killed      int `json:"killed"`
	Evaluations int `json:"evaluations"`
	// Budget is the number of evaluations that a curve divides into hundredths.
	Budget int    `json:"budget"`
	Curve  []int  `json:"curve"`
	Study  *Study `json:"study,omitempty"`
}

// Study compares all methods over the seeds from the result's on.
type Study struct {
	Seeds     int        `json:"seeds"`
	Standings []Standing `json:"standings"`
	Claims    []Claim    `json:"claims"`
}

// Estimate is an interquartile mean over seeds, or a ratio of two, with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Standing is how one method did under one aggregation.
type Standing struct {
	Method      Method      `json:"method"`
	Aggregation Aggregation `json:"aggregation"`
	Score       Estimate    `json:"score"`
	BySeed      []float64   `json:"by_seed"`
	// Evaluations and Curve are means.
	Evaluations float64   `json:"evaluations"`
	Curve       []float64 `json:"curve"`
}

// Claim sets a method against another, as Reichstaller (2020) does.
type Claim struct {
	Method      Method      `json:"method"`
	Against     Method      `json:"against"`
	Aggregation Aggregation `json:"aggregation"`
	// Says is "matches" or "beats", and Verdict "confirmed", "refuted" or "undecided".
	Says             string   `json:"says"`
	ScoreRatio       Estimate `json:"score_ratio"`
	EvaluationsRatio float64  `json:"evaluations_ratio"`
	Verdict          string   `json:"verdict"`
}

// CurveStep is the number of evaluations between two points of a curve.
func (r *Result) CurveStep() float64 { return float64(r.Budget) / curvePoints }
