package transfer

// Result is a transfer's record.
type Result struct {
	Method Method             `json:"method"`
	Fixed  map[string]float64 `json:"fixed"`
	// Cases counts those transferred, and Stale names those left out.
	Cases int      `json:"cases"`
	Stale []string `json:"stale"`
	// Reproduced counts the cases whose test fails their way in the lab's simulation, before
	// any is picked. It is nil without the check.
	Reproduced *int  `json:"reproduced"`
	Candidates int   `json:"candidates"`
	Complete   bool  `json:"complete"`
	Tests      []Row `json:"tests"`
}

// Row is a picked test.
type Row struct {
	File     string  `json:"file"`
	Original string  `json:"original"`
	Failure  string  `json:"failure"`
	Risk     float64 `json:"risk"`
	// Cases counts those that led to this test.
	Cases      int       `json:"cases"`
	Start      string    `json:"start"`
	Action     string    `json:"action"`
	Steps      int       `json:"steps"`
	Distance   *float64  `json:"distance"`
	Reproduced *bool     `json:"reproduced"`
	Signature  string    `json:"signature,omitempty"`
	HeatMaps   []HeatMap `json:"heat_maps,omitempty"`
}

// Add counts an outcome in.
func (r *Result) Add(outcome *Outcome) {
	r.Complete = outcome.Complete && (r.Complete || r.Candidates == 0)
	r.Cases, r.Stale, r.Candidates = r.Cases+len(outcome.Tests), append(r.Stale, outcome.Stale...), r.Candidates+outcome.Candidates
	for _, test := range outcome.Tests {
		if test.search.Check && r.Reproduced == nil {
			r.Reproduced = new(0)
		}
		if test.Reproduced {
			*r.Reproduced++
		}
	}
}

// List adds a row. The first few get heat maps.
func (r *Result) List(file string, test Picked) {
	const mapped = 6
	row := Row{File: file, Original: test.Original.Name, Failure: test.Case.Failure, Risk: test.Case.Risk, Cases: test.Cases, Steps: len(test.Case.Actions), Signature: test.Signature}
	if row.Start, row.Action = test.Setup(); test.profile != nil {
		row.Distance = &test.Distance
	}
	if test.search.Check {
		row.Reproduced = &test.Reproduced
	}
	if len(r.Tests) < mapped {
		row.HeatMaps = test.HeatMaps()
	}
	r.Tests = append(r.Tests, row)
}
