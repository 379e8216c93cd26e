package suites

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// Scoring says how to score a suite.
type Scoring struct {
	Config    string
	Overrides []setup.Override
	// Order is 1 for single mutants, or 2 for their pairs too.
	Order int
	// Against, if set, is a suite whose kills count as the killable ones.
	Against string
	// Matrix and KillSteps, if set, are new files for each kill's severity and step.
	Matrix, KillSteps string
}

// Score runs a suite against its system's mutants. A suite's folder gets the result in its report.
func Score(ctx context.Context, source string, scoring Scoring) (*mutation.Summary, error) {
	if err := cmp.Or(checkOrder(scoring.Order), scoring.check()); err != nil {
		return nil, err
	}
	own, err := suite.Files(source)
	var others []string
	if err == nil && scoring.Against != "" {
		others, err = suite.Files(scoring.Against)
	}
	if err != nil {
		return nil, input.Blame(err)
	}
	paths := slices.Concat(own, others)
	both, err := killMatrix(ctx, len(paths), func(i int) (suite.Entry, error) {
		c, err := cases.Read(paths[i])
		return suite.Entry{Path: paths[i], Case: c}, input.Blame(err)
	}, Replaying{Config: scoring.Config, Overrides: scoring.Overrides}, scoring.Order)
	if err != nil {
		return nil, err
	}
	matrix := both.Head(len(own))
	summary := matrix.Summarize()
	if len(others) > 0 {
		summary.Against = both.Compare(matrix.All(), both.All()[len(own):])
	}
	if err := writeKills(scoring.Matrix, matrix, mutation.Kill.Severity); err != nil {
		return nil, err
	}
	if err := writeKills(scoring.KillSteps, matrix, mutation.Kill.Step); err != nil {
		return nil, err
	}
	f := folder.At(source)
	if filepath.Dir(own[0]) != filepath.Clean(source) || !f.Has(suite.RecordDir) {
		return summary, nil
	}
	if err := (suite.Record{Command: "score", Version: version.Number, Source: source, Result: summary}).Write(source); err != nil {
		return nil, err
	}
	return summary, Report(source)
}

func (s Scoring) check() error {
	if s.Matrix != "" && filepath.Clean(s.Matrix) == filepath.Clean(s.KillSteps) {
		return input.Errorf("--matrix and --kill-steps both name %s", s.Matrix)
	}
	for _, path := range []string{s.Matrix, s.KillSteps} {
		switch format := strings.ToLower(filepath.Ext(path)); {
		case path == "":
		case format != ".csv" && format != ".arrow":
			return input.Errorf("%s: a kill matrix is written as FILE.csv or FILE.arrow", path)
		case folder.Exists(path):
			return input.Errorf("%s already exists; choose another file", path)
		}
	}
	return setup.RefuseInapplicable("suite score", s.Overrides, []string{"system"})
}

func writeKills(path string, matrix *mutation.Matrix, value func(mutation.Kill) int) error {
	if path == "" {
		return nil
	}
	table := matrix.Sheet(value)
	return folder.WriteFile(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".arrow") {
			return dataset.WriteSheet(w, table, 1)
		}
		return mutation.Inert(table).WriteCSV(w)
	})
}
