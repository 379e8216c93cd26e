package report

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// These keep the page of a large grid readable, and small.
const (
	maxTables, maxRanked, maxLines = 40, 40, 8
	maxLinks                       = 4000
)

// comparisonPage is a report on a comparison.
type comparisonPage struct {
	page
	result *comparison.Result
	// colours gives a tester the same one in every table.
	colours map[string]int
	links   int

	Metric, Better string
	Tables         []*table
	Changes        []*changes
}

type table struct {
	Title, Setting string
	Ranking        []ranked
	// Rivals head the columns of each row's Odds.
	Rivals []ranked
	// Also names the further metrics of each row.
	Also   []string
	Charts []chart
}

// ranked is a row of a table.
type ranked struct {
	Rank, Colour int
	Name         string
	// First is the median of the steps to a first failure, and FirstRange its interval.
	First, FirstRange string
	Metric, Seconds   stats.Estimate
	// Bar and Dots place the estimate and the runs along the table's scale, in percent.
	Bar  stats.Estimate
	Dots []float64
	// Found counts the runs that found a failure, of Seeds.
	Found, Seeds int64
	Also         []stats.Estimate
	Odds         []*odds
	Runs         []link
}

// odds are those of one group beating another. They are nil against itself.
type odds struct {
	stats.Estimate
	Significant bool
}

type link struct {
	comparison.Run
	Address string
}

// WriteComparison writes the report of a comparison into its folder. An unfinished one
// has a result for only some of its seeds, or none.
func WriteComparison(dir string, result *comparison.Result, unfinished bool) error {
	p := &comparisonPage{result: result, colours: map[string]int{}, Better: result.Better}
	p.Metric = name(strings.ReplaceAll(result.Metric, "_", " "))
	for _, t := range limit(&p.page, result.Tables, maxTables, "further table") {
		p.Tables = append(p.Tables, p.newTable(&t))
	}
	if p.links > maxLinks {
		p.leaveOut("Links to %s. Each has its report.html in its own folder.", count(p.links-maxLinks, "run"))
	}
	p.answer()
	p.addChanges(dir)
	if unfinished {
		p.Warnings = append(p.Warnings, fmt.Sprintf("This comparison has not finished: it is still going, or it was stopped. It covers %s so far.", count(len(result.Seeds), "seed")))
		p.Resume = "gauntlet compare --resume " + shell.Quote(dir)
	}
	p.Facts = []fact{
		{"Folder", clip(dir, textBytes)}, {"Metric", name(result.Metric) + "; " + name(result.Better) + " is better"},
		{"Seeds", clip(strings.Trim(fmt.Sprint(result.Seeds), "[]"), textBytes)}, {"Gauntlet", name(result.Version)},
	}
	return write(dir, "comparison.html", p, map[string]any{"charts": p.Charts})
}

// limit returns the first of items, and owns up to the rest.
func limit[T any](p *page, items []T, most int, noun string) []T {
	if extra := len(items) - most; extra > 0 {
		p.leaveOut("%s. See summary.json.", count(extra, noun))
	}
	return items[:min(len(items), most)]
}

func (p *comparisonPage) newTable(from *comparison.Table) *table {
	t := &table{Title: name(from.Title)}
	t.Setting = fmt.Sprintf("Each run had %s on %s", count(from.Steps, "step"), name(from.System))
	if from.SystemVersion != "" {
		t.Setting += ", version " + name(from.SystemVersion)
	}
	groups := limit(&p.page, from.Groups, maxRanked, "lower-ranked tester")
	place := scaleOf(groups)
	found := chart{Title: "Distinct failures", Note: "The mean of the middle half of the seeds, with its 95% interval."}
	first := chart{
		Title: "Runs that have found a failure", Percent: true, Stairs: true,
		Note: "Kaplan–Meier, with its 95% interval. A run that found none counts for as long as it lasted.",
	}
	for i, g := range groups {
		row := p.newRow(&g, from.Steps, place)
		row.Rank, t.Also = i+1, nil
		for _, metric := range slices.Sorted(maps.Keys(g.Also)) {
			t.Also, row.Also = append(t.Also, name(metric)), append(row.Also, g.Also[metric])
		}
		for _, rival := range groups[:min(len(groups), maxLines)] {
			row.Odds = append(row.Odds, oddsOf(from, g.Name, rival.Name))
		}
		if t.Ranking = append(t.Ranking, row); i < maxLines {
			t.Rivals = append(t.Rivals, row)
			found.Lines = append(found.Lines, foundLine(row, g.Curve))
			first.Lines = append(first.Lines, firstLine(row, &g))
		}
	}
	if len(groups) > maxLines {
		p.leaveOut("The curves of all but the best %d of %s.", maxLines, count(len(groups), "tester"))
	}
	if slices.ContainsFunc(t.Ranking, func(row ranked) bool { return row.Found > 0 }) {
		t.Charts = []chart{p.addChart(found), p.addChart(first)}
	}
	return t
}

// scaleOf places values along a scale that holds zero and every run.
func scaleOf(groups []comparison.Group) func(float64) float64 {
	var low, high float64
	for _, g := range groups {
		for _, run := range g.Runs {
			low, high = min(low, run.Metric), max(high, run.Metric)
		}
	}
	return func(value float64) float64 { return float64(int(1000*(value-low)/cmp.Or(high-low, 1))) / 10 }
}

func (p *comparisonPage) newRow(g *comparison.Group, budget int64, place func(float64) float64) ranked {
	if _, known := p.colours[g.Name]; !known {
		p.colours[g.Name] = len(p.colours) % maxLines
	}
	row := ranked{
		Name: name(g.Name), Colour: p.colours[g.Name], Metric: g.Metric, Seconds: g.Seconds,
		Bar:   stats.Estimate{Value: place(g.Metric.Value), Low: place(g.Metric.Low), High: place(g.Metric.High)},
		Found: int64(g.FirstFailure.Observed), Seeds: int64(len(g.Runs)),
	}
	step := func(at *int64) string {
		if at == nil {
			return "over " + whole(budget)
		}
		return whole(*at)
	}
	if row.First = step(g.FirstFailure.Median); g.FirstFailure.MedianLow != nil {
		row.FirstRange = step(g.FirstFailure.MedianLow) + " to " + step(g.FirstFailure.MedianHigh)
	}
	for _, run := range g.Runs {
		if p.links++; p.links <= maxLinks {
			address := url.URL{Path: "./" + path.Join(filepath.ToSlash(run.Dir), File)}
			row.Runs, row.Dots = append(row.Runs, link{run, address.EscapedPath()}), append(row.Dots, place(run.Metric))
		}
	}
	return row
}

func oddsOf(t *comparison.Table, a, b string) *odds {
	for _, pair := range t.Pairs {
		if pair.A == a && pair.B == b {
			return &odds{pair.Probability, pair.Significant}
		} else if pair.A == b && pair.B == a {
			return &odds{complement(pair.Probability), pair.Significant}
		}
	}
	return nil
}

func complement(share stats.Estimate) stats.Estimate {
	return stats.Estimate{Value: 1 - share.Value, Low: 1 - share.High, High: 1 - share.Low}
}

func foundLine(row ranked, curve []stats.Point) line {
	l := line{Name: row.Name, Colour: row.Colour}
	for _, point := range curve {
		l.addWithin(float64(point.Step), point.Value, point.Low, point.High)
	}
	return l
}

// firstLine ends where the longest run does.
func firstLine(row ranked, g *comparison.Group) line {
	l, share, end := line{Name: row.Name, Colour: row.Colour}, stats.Estimate{}, int64(0)
	l.addWithin(0, 0, 0, 0)
	for _, point := range g.FirstFailure.Curve {
		share = complement(point.Estimate)
		l.addWithin(float64(point.Step), share.Value, share.Low, share.High)
	}
	for _, run := range g.Runs {
		end = max(end, run.Steps)
	}
	l.addWithin(float64(end), share.Value, share.Low, share.High)
	return l
}
