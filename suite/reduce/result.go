package reduce

import (
	"context"
	"slices"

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

// Seconds says where the time went.
type Seconds struct {
	Reading float64 `json:"reading"`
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

// Describe scores a choice.
func (p *Pool) Describe(o Options, choice Choice) *Result {
	r := &Result{Outcome: p.outcome(o.Method, choice), Budget: o.Budget, Seed: o.Seed}
	index, seen := indexVectors(p.Vectors), map[int32]bool{}
	var tally mutation.Tally
	for _, pick := range choice.Picks {
		kept := Kept{Name: p.Names[pick.Sequence], Steps: Share{pick.Steps, p.Steps[pick.Sequence]}}
		if before := tally.Killed; p.Matrix != nil {
			tally.Add(p.Matrix.Row(pick.Sequence), pick.Steps)
			kept.NewKills = tally.Killed - before
		}
		for step := 0; step < pick.Steps && len(p.Labels) > 0; step++ {
			if number := index.steps[pick.Sequence][step]; !seen[number] {
				names := []string{}
				for label := range index.vectors[number].Each {
					names = append(names, p.Labels[label])
				}
				seen[number], kept.NewVectors = true, append(kept.NewVectors, names)
			}
		}
		r.Kept = append(r.Kept, kept)
	}
	return r
}

// Compare adds what each other method that the pool allows does with the same budget. If there
// was none, they get the steps that the result takes.
func (p *Pool) Compare(ctx context.Context, o Options, r *Result) error {
	if o.Budget == (Budget{}) {
		o.Budget.Steps = r.Steps.Kept
	}
	for _, o.Method = range Methods {
		if o.Method == r.Method || p.Allows(o.Method, o.Budget) != nil {
			continue
		}
		choice, err := p.Choose(ctx, o)
		if err != nil {
			return err
		}
		r.Others = append(r.Others, p.outcome(o.Method, choice))
	}
	return nil
}

func (p *Pool) outcome(method Method, choice Choice) Outcome {
	all := make([]Pick, len(p.Steps))
	for sequence, steps := range p.Steps {
		all[sequence] = Pick{Sequence: sequence, Steps: steps}
	}
	share := func(count func([]Pick) int) *Share { return &Share{count(choice.Picks), count(all)} }
	o := Outcome{
		Method: method, Saw: method.Saw(), Clustering: choice.Clustering,
		Cases: Share{len(choice.Picks), len(all)}, Steps: *share(countSteps), Failures: *share(p.countFailures),
	}
	if len(p.Labels) > 0 {
		o.Labels = share(func(picks []Pick) int { return len(slices.Collect(p.passed(picks...).Each)) })
		o.Vectors = share(indexVectors(p.Vectors).count)
	}
	if p.Matrix != nil {
		o.Mutants = killed(p.Matrix, choice.Picks)
	}
	return o
}

func countSteps(picks []Pick) (steps int) {
	for _, pick := range picks {
		steps += pick.Steps
	}
	return steps
}

func (p *Pool) countFailures(picks []Pick) int {
	distinct := map[string]bool{}
	for _, pick := range picks {
		if title, fails := p.Failures[pick.Sequence]; fails {
			distinct[title] = true
		}
	}
	return len(distinct)
}

func (x *vectorIndex) count(picks []Pick) int {
	distinct := map[int32]bool{}
	for _, pick := range picks {
		for _, number := range x.steps[pick.Sequence][:pick.Steps] {
			distinct[number] = true
		}
	}
	return len(distinct)
}

func killed(m *mutation.Matrix, picks []Pick) *Killed {
	const mostNamed = 20
	var suite, pool mutation.Tally
	for _, pick := range picks {
		suite.Add(m.Row(pick.Sequence), pick.Steps)
	}
	for sequence, steps := range m.Steps {
		pool.Add(m.Row(sequence), steps)
	}
	k := &Killed{
		Count: len(m.Mutants), Killed: Share{suite.Killed, pool.Killed}, Max: suite.Max, Sum: suite.Sum,
		Interactions: m.Interactions(picks), InPool: m.Interactions(m.All()), Lost: []string{},
	}
	for mutant, name := range m.Mutants {
		order := &k.FirstOrder
		if mutant >= m.FirstOrder {
			order = &k.SecondOrder
		}
		order.Kept, order.Of = order.Kept+min(suite.Severity(mutant), 1), order.Of+min(pool.Severity(mutant), 1)
		if suite.Severity(mutant) == 0 && pool.Severity(mutant) > 0 && len(k.Lost) < mostNamed {
			k.Lost = append(k.Lost, name)
		}
	}
	return k
}
