package comparison

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/stats"
)

const curveSegments = 100

// Gather reads the finished runs in a comparison's folder. It leaves Changes to [Plan.Track].
func (p *Plan) Gather(dir string) (*Result, error) {
	result := &Result{
		FormatVersion: FormatVersion, Kind: "comparison", Out: dir,
		Metric: p.Metric, Better: p.direction(), Confidence: stats.Confidence,
	}
	for index := range p.Seeds {
		result.Seeds = append(result.Seeds, p.FirstSeed+int64(index))
	}
	for _, planned := range p.Tables {
		table := Table{
			Title: planned.Title(), Settings: planned.Settings, Side: planned.Side, Steps: planned.Steps,
			System: planned.Baseline().System, SystemVersion: planned.Baseline().SystemVersion,
		}
		for i := range planned.Groups {
			group, err := p.gatherGroup(dir, &planned.Groups[i], planned.Steps)
			if err != nil {
				return nil, err
			}
			table.Groups = append(table.Groups, group)
		}
		table.rank(result.Better)
		result.Tables = append(result.Tables, table)
	}
	return result, nil
}

func (p *Plan) gatherGroup(dir string, planned *PlannedGroup, budget int64) (Group, error) {
	group := Group{Name: planned.Name, Tester: planned.Tester, Variant: planned.Variant, Settings: planned.Settings}
	metrics := slices.Concat([]string{p.Metric, "seconds"}, p.Also)
	samples := make([][]float64, len(metrics))
	var waits []stats.Wait
	var discoveries [][]int64
	for index := range p.Seeds {
		task := p.task(planned, index)
		o, err := readOutcome(dir, task)
		if err != nil {
			return group, err
		}
		if !o.isFinal() {
			return group, fmt.Errorf("%s: the run has not finished", o.file)
		}
		for i, metric := range metrics {
			value, err := o.measure(metric, budget)
			if err != nil {
				return group, err
			}
			samples[i] = append(samples[i], value)
		}
		var steps []int64
		if err := scanDiscoveries(filepath.Join(dir, task.Dir), func(step int64, _ Change) { steps = append(steps, step) }); err != nil {
			return group, err
		}
		// Lanes write their episodes as they end, which is not the order of their steps.
		slices.Sort(steps)
		o.Metric = samples[0][index]
		group.Runs, discoveries = append(group.Runs, o.Run), append(discoveries, steps)
		spent := o.Steps
		if search, _ := o.values["search"].(map[string]any); search["complete"] == true {
			// It would have found nothing in the rest of the budget either.
			spent = budget
		}
		waits = append(waits, stats.Wait{Steps: *cmp.Or(o.FirstFailureStep, &spent), Censored: o.FirstFailureStep == nil})
	}
	group.Metric, group.Seconds, group.Also = stats.IQM(samples[0]), stats.IQM(samples[1]), map[string]stats.Estimate{}
	for i, metric := range p.Also {
		group.Also[metric] = stats.IQM(samples[2+i])
	}
	group.FirstFailure, group.Curve = stats.KaplanMeier(waits), curve(discoveries, budget)
	return group, nil
}

// scanDiscoveries visits the first finding of each distinct failure of a run.
func scanDiscoveries(run string, visit func(step int64, failure Change)) error {
	return dataset.Scan(run, "findings", func(part *dataset.Part) error {
		isNew, steps, risks := part.Flags("new"), part.Wholes("step"), part.Reals("risk")
		failures, signatures := part.Texts("failure"), part.Texts("signature")
		for row := range part.Rows {
			if isNew.IsValid(row) && isNew.Value(row) {
				visit(steps.Value(row), Change{
					Failure: strings.Clone(failures.Value(row)), Signature: strings.Clone(signatures.Value(row)), Risk: risks.Value(row),
				})
			}
		}
		return nil
	})
}

// curve takes, for each run, the sorted steps at which it found something new.
func curve(discoveries [][]int64, budget int64) []stats.Point {
	segments, counts := min(budget, curveSegments), make([]float64, len(discoveries))
	points := make([]stats.Point, segments+1)
	for i := range segments + 1 {
		step := budget/segments*i + budget%segments*i/segments
		for run, steps := range discoveries {
			found, _ := slices.BinarySearch(steps, step+1)
			counts[run] = float64(found)
		}
		points[i] = stats.Point{Step: step, Estimate: stats.IQM(counts)}
	}
	return points
}

func (g *Group) sample() []float64 {
	values := make([]float64, len(g.Runs))
	for i, run := range g.Runs {
		values[i] = run.Metric
	}
	return values
}

// rank orders the groups and sets every two against each other.
func (t *Table) rank(better string) {
	sign := map[string]float64{higher: -1, lower: 1}[better]
	slices.SortStableFunc(t.Groups, func(a, b Group) int { return cmp.Compare(sign*a.Metric.Value, sign*b.Metric.Value) })
	t.Pairs = []Pair{}
	for i, first := range t.Groups {
		for _, second := range t.Groups[i+1:] {
			a, b := first.sample(), second.sample()
			pair := Pair{A: first.Name, B: second.Name, Ratio: stats.Ratio(a, b), P: stats.RankTest(a, b)}
			if better == lower {
				a, b = b, a
			}
			pair.Probability, pair.Significant = stats.Exceeds(a, b), pair.P < 0.05
			t.Pairs = append(t.Pairs, pair)
		}
	}
}
