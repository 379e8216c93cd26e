package suites

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/sheet"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
	"github.com/gauntlet/gauntlet/suite/reduce"
)

// What a reduction writes beside its cases.
const (
	MachineFile = "machine.dot"
	KeptFile    = "kept.csv"
)

// Reducing says how to reduce a suite.
type Reducing struct {
	reduce.Options
	Config    string
	Overrides []setup.Override
	// Order is that of the mutants, or zero for 2. NoMutants builds no kill matrix.
	Order     int
	NoMutants bool
	// Matrix is a file that stands in for the system's mutants. ByStep says that its numbers,
	// or the source's, are the steps of the kills.
	Matrix  string
	ByStep  bool
	Compare bool
	Out     string
}

// Reduce picks from a suite, a run's failures or the tests of a kill matrix.
func Reduce(ctx context.Context, source string, r Reducing) (*reduce.Result, error) {
	if err := cmp.Or(checkOrder(r.Order), r.check(source), folder.RefuseUsed(r.Out)); err != nil {
		return nil, err
	}
	from, err := r.gather(ctx, source)
	if err != nil {
		return nil, err
	}
	if from.Matrix == nil && len(from.Labels) == 0 && r.Method != reduce.Uniform {
		return nil, input.Errorf("%s: there are neither labels nor mutants to choose by; have the system report labels and name it with --config, or give a kill matrix with --matrix", source)
	}
	began := time.Now()
	if r.Method == "" {
		r.Method = from.Default()
	}
	choice, err := from.Choose(ctx, r.Options)
	switch {
	case errors.Is(err, reduce.ErrUnfit):
		return nil, input.Errorf("%s: %w", source, err)
	case err != nil:
		return nil, err
	case len(choice.Picks) == 0 && r.Budget.Steps > 0:
		return nil, input.Errorf("%s: nothing that is worth keeping fits in --steps %d", source, r.Budget.Steps)
	case len(choice.Picks) == 0:
		return nil, input.Errorf("%s: --method %s found nothing worth keeping; try another", source, r.Method)
	}
	from.seconds.Reducing = time.Since(began).Seconds()
	result := from.Describe(r.Options, choice)
	if result.Seconds = from.seconds; r.Compare {
		if err := from.Compare(ctx, r.Options, result); err != nil {
			return nil, err
		}
	}
	if from.entries == nil {
		return result, writeKept(r.Out, source, result)
	}
	entries, err := from.picked(choice.Picks)
	if err != nil {
		return nil, err
	}
	r.replaying().censor(entries)
	from.machine.Keep(choice.Picks)
	return result, from.write(r.Out, source, entries, result)
}

func (r Reducing) replaying() Replaying { return Replaying{Config: r.Config, Overrides: r.Overrides} }

func (r Reducing) check(source string) error {
	if r.Method != "" {
		if err := input.OneOf("--method", r.Method, reduce.Methods...); err != nil {
			return err
		}
	}
	alone, namesSystem := isMatrix(source), r.Config != "" || len(r.Overrides) > 0
	switch {
	case alone && (namesSystem || r.Matrix != "" || r.NoMutants || r.Order > 0):
		return input.Errorf("%s is a kill matrix, so --config, --set, --matrix, --order and --no-mutants do not apply", source)
	case r.Matrix != "" && (r.NoMutants || r.Order > 0), r.NoMutants && r.Order > 0:
		return input.Errorf("give only one of --matrix, --order and --no-mutants")
	case r.ByStep && !alone && r.Matrix == "":
		return input.Errorf("--kill-steps says how to read a kill matrix, and none is given")
	case r.Preference != 0 && r.Method != reduce.Affinity && !r.Compare:
		return input.Errorf("--preference is for --method affinity")
	case r.Regularisation != 0 && r.Method != reduce.DS3 && !r.Compare:
		return input.Errorf("--regularisation is for --method ds3")
	case !(math.Abs(r.Preference) <= 1e6):
		return input.Errorf("--preference must be from -1000000 to 1000000")
	case r.Regularisation != 0 && !(r.Regularisation >= 1e-6 && r.Regularisation <= 1):
		return input.Errorf("--regularisation must be from 0.000001 to 1")
	}
	return setup.RefuseInapplicable("suite reduce", r.Overrides, []string{"system"})
}

// picked reads the chosen cases again, whose traces were let go.
func (from *gathered) picked(picks []reduce.Pick) (entries []suite.Entry, err error) {
	for _, pick := range picks {
		path := from.entries[pick.Sequence].Path
		c, err := cases.Read(path)
		if err != nil {
			return nil, input.Blame(err)
		}
		c.Labels = from.entries[pick.Sequence].Labels
		reduce.Cut(c, pick.Steps)
		entries = append(entries, suite.Entry{Path: path, Case: c})
	}
	return entries, nil
}

func (from *gathered) write(dir, source string, entries []suite.Entry, result *reduce.Result) error {
	result.Machine = from.machine.Outline()
	if err := folder.RefuseUsed(dir); err != nil {
		return err
	}
	// The cases come last, since they make the folder pass for a whole suite.
	if err := folder.WriteFile(filepath.Join(dir, MachineFile), from.machine.WriteDOT); err != nil {
		return err
	}
	return fill(dir, entries, "reduce", source, result)
}

// writeKept is the outcome for tests that are not cases: their names, the record and the report.
func writeKept(dir, source string, result *reduce.Result) error {
	if err := (suite.Record{Command: "reduce", Version: version.Number, Source: source, Result: result}).Write(dir); err != nil {
		return err
	}
	var rows [][]string
	for _, kept := range result.Kept {
		rows = append(rows, []string{kept.Name, strconv.Itoa(kept.Steps.Kept), strconv.Itoa(kept.NewKills)})
	}
	table := sheet.Stream{Header: []string{"case", "steps", "new_kills"}, Rows: slices.Values(rows)}
	if err := atomicfile.Write(filepath.Join(dir, KeptFile), mutation.Inert(table).WriteCSV); err != nil {
		return err
	}
	return folder.BlameData(report.WriteKept(dir))
}
