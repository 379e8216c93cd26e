package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/suite"
)

// suiteSections has a line for each command that leaves a record in a suite.
var suiteSections = []suiteSection{
	section("build", viewBuild),
	section("compress", viewCompress),
	section("evolve", viewEvolve),
	section("transfer", viewTransfer),
	section("criticality", viewCriticality),
	section("conformance", viewConformance),
	section("reduce", viewReduce),
	section("walks", viewWalks),
	section("score", viewScore),
	section("run", viewGate),
}

const mostListedCases = 500

// suiteSection shows a command's record, if the suite has one.
type suiteSection func(p *suitePage) error

// section makes the part of the page for a command whose result is an R. The template
// page/suite_COMMAND.html defines "suite_COMMAND" and is given what view returns. View may
// also set the page's headline, and add sentences, figures and charts.
func section[R any](command string, view func(p *suitePage, result *R) any) suiteSection {
	return func(p *suitePage) error {
		result := new(R)
		record, err := suite.ReadRecord(p.dir, command, result)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		p.Facts = append(p.Facts, fact{"suite " + command, fmt.Sprintf("on %s, by Gauntlet %s", record.Source, record.Version)})
		p.Sections = append(p.Sections, part{"suite_" + command, view(p, result)})
		return nil
	}
}

type suitePage struct {
	page
	dir      string
	entries  []suite.Entry
	Sections []part
	Cases    []listedCase
}

// part is a template's name and what it shows.
type part struct {
	Template string
	View     any
}

type listedCase struct {
	Title, Command string
	Risk           float64
	Steps          int64
}

// WriteSuite writes the page of the suite in dir, from its cases and records.
func WriteSuite(dir string) error {
	entries, err := suite.LoadOutlines(dir)
	if err != nil {
		return &DataError{err}
	}
	p := &suitePage{dir: dir, entries: entries}
	p.Subject, p.Verdict = "a suite for "+name(cmp.Or(entries[0].SystemName, "a system")), "neutral"
	p.listCases()
	for _, add := range suiteSections {
		if err := add(p); err != nil {
			return &DataError{err}
		}
	}
	return p.write()
}

func (p *suitePage) write() error {
	return write(p.dir, "suite*.html", p, map[string]any{"charts": append([]chart{}, p.Charts...)})
}

// keepSize puts figures in place of all but the suite's size, which makes up the first two.
func (p *suitePage) keepSize(figures ...figure) { p.Figures = append(p.Figures[:2], figures...) }

// listed returns as many rows as a table shows, and owns up to the rest.
func listed[T any](p *suitePage, rows []T, what string) []T {
	if len(rows) > mostListedCases {
		p.leaveOut("The table has the first %d of %d %s.", mostListedCases, len(rows), what)
	}
	return rows[:min(len(rows), mostListedCases)]
}

func (p *suitePage) listCases() {
	steps, risk, distinct := int64(0), 0.0, map[string]bool{}
	for _, entry := range p.entries {
		title := env.FailureTitle(entry.Failure, entry.Signature)
		if steps += int64(len(entry.Actions)); entry.Failure == "" {
			title = entry.Name()
		} else if !distinct[title] {
			distinct[title], risk = true, risk+entry.Risk
		}
		command := "gauntlet replay " + shell.Quote(entry.Path)
		if len(entry.System) == 0 {
			command += " --config CONFIG"
		}
		p.Cases = append(p.Cases, listedCase{name(title), command, entry.Risk, int64(len(entry.Actions))})
	}
	p.Cases = listed(p, p.Cases, "cases")
	p.Headline = count(len(p.entries), "case") + " in " + count(steps, "step")
	p.Figures = []figure{{Value: whole(len(p.entries)), Label: "cases"}, {Value: whole(steps), Label: "steps"}, {Value: number(risk), Label: "risk", Note: count(len(distinct), "distinct failure")}}
}
