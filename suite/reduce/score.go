package reduce

import (
	"context"

	"github.com/gauntlet/gauntlet/suite/mutation"
)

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
		o.Labels = share(func(picks []Pick) int { return p.passed(picks...).Count() })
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
	suite, pool := m.Tally(picks), m.Tally(m.All())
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
