package reduce

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gauntlet/gauntlet/suite/mutation"
)

// Share is how much the reduced suite keeps of what the whole pool has.
type Share struct {
	Kept int `json:"kept"`
	Of   int `json:"of"`
}

// Ratio is 1 if there was nothing to keep.
func (s Share) Ratio() float64 {
	if s.Of == 0 {
		return 1
	}
	return float64(s.Kept) / float64(s.Of)
}

// Percent rounds down, so that 100% means all.
func (s Share) Percent() string {
	return strconv.FormatFloat(math.Floor(s.Ratio()*1000+1e-9)/10, 'f', -1, 64) + "%"
}

func (s Share) String() string { return fmt.Sprintf("%d of %d (%s)", s.Kept, s.Of, s.Percent()) }

// Outcome is what a method's suite achieves.
type Outcome struct {
	Method Method `json:"method"`
	// Saw is "the kill matrix", "only labels" or "nothing".
	Saw      string `json:"saw"`
	Cases    Share  `json:"cases"`
	Steps    Share  `json:"steps"`
	Failures Share  `json:"distinct_failures"`
	Labels   *Share `json:"labels,omitempty"`
	Vectors  *Share `json:"label_vectors,omitempty"`
	// Mutants is nil without a kill matrix.
	Mutants    *Killed     `json:"mutants,omitempty"`
	Clustering *Clustering `json:"clustering,omitempty"`
}

// KilledText is for a table's cell.
func (o Outcome) KilledText() string {
	if o.Mutants == nil {
		return "-"
	}
	return o.Mutants.Killed.String()
}

// LabelsText is for a table's cell.
func (o Outcome) LabelsText() string {
	if o.Labels == nil {
		return "-"
	}
	return o.Labels.String()
}

// Killed scores a suite against the mutants that the whole pool kills.
type Killed struct {
	// Count includes the mutants that no sequence kills.
	Count       int   `json:"count"`
	Killed      Share `json:"killed"`
	FirstOrder  Share `json:"first_order"`
	SecondOrder Share `json:"second_order"`
	// Max and Sum are the scores weighted by severity.
	Max int `json:"score_max"`
	Sum int `json:"score_sum"`
	// Interactions are those in the suite, and InPool those in all sequences.
	Interactions mutation.Interactions `json:"interactions"`
	InPool       mutation.Interactions `json:"interactions_in_pool"`
	// Lost names the first few that only the pool kills.
	Lost []string `json:"lost"`
}

// Result is the record of a reduction.
type Result struct {
	Outcome
	Budget  Budget   `json:"budget"`
	Seed    int64    `json:"seed"`
	Kept    []Kept   `json:"kept"`
	Machine *Outline `json:"state_machine,omitempty"`
	// Others has the other methods' outcomes for the same budget, if they were asked for.
	Others  []Outcome `json:"others,omitempty"`
	Seconds Seconds   `json:"seconds"`
}

// All lists the chosen method's outcome and then the others.
func (r *Result) All() []Outcome { return append([]Outcome{r.Outcome}, r.Others...) }

// Seconds says where the time went.
type Seconds struct {
	Reading    float64 `json:"reading"`
	KillMatrix float64 `json:"kill_matrix"`
	Reducing   float64 `json:"reducing"`
}

// Kept is one case of the reduced suite.
type Kept struct {
	Name string `json:"name"`
	// Steps is what is left of the sequence.
	Steps Share `json:"steps"`
	// NewKills counts the mutants that no earlier case kills.
	NewKills int `json:"new_kills"`
	// Vectors has the labels of each distinct vector that no earlier case passes.
	NewVectors [][]string `json:"new_label_vectors,omitempty"`
}
