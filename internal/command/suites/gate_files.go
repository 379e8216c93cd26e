package suites

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/suite/gate"
)

// refuseIgnored refuses flags that would have no effect on a run with probes, or on one without.
func (g Gating) refuseIgnored(probes bool) error {
	applicable := []string{"system", "tolerance"}
	if probes {
		applicable = append(applicable, "seed", "objective.budget", "objective.costs", "objective.rest")
	} else if g.Steps > 0 {
		return input.Errorf("--steps is the budget of --search and --policy; give one of them")
	}
	return setup.RefuseInapplicable("suite run", g.Overrides, applicable)
}

// check refuses flags that no system would heed or that lose a file, and reads the baseline, if any.
func (g Gating) check(source string) (*gate.Baseline, error) {
	if err := cmp.Or(g.refuseIgnored(true), folder.RefuseUsed(g.Out)); err != nil {
		return nil, err
	}
	for _, path := range []string{g.Baseline, g.WriteBaseline, g.JUnit} {
		switch dir := filepath.Dir(path); {
		case path == "":
		case g.Out != "" && folder.Absolute(dir) == folder.Absolute(g.Out) && path != g.JUnit:
			return nil, input.Errorf("%s: keep a baseline outside --out", path)
		case strings.EqualFold(filepath.Ext(path), ".json") && folder.Absolute(dir) == folder.Absolute(source):
			return nil, input.Errorf("%s: would be taken for a case; keep it outside the suite's folder", path)
		}
	}
	if info, err := os.Stat(g.WriteBaseline); err == nil && info.Size() > 0 {
		if _, err := gate.ReadBaseline(g.WriteBaseline); err != nil {
			return nil, input.Errorf("--write-baseline replaces only a baseline: %w", err)
		}
	}
	if g.Baseline == "" {
		return nil, nil
	}
	baseline, err := gate.ReadBaseline(g.Baseline)
	if err != nil {
		return nil, input.Blame(err)
	}
	return baseline, nil
}

func (g Gating) checkJUnit() error {
	if g.JUnit == "" {
		return nil
	}
	text, err := textfile.ReadRegular(g.JUnit)
	switch {
	case g.WriteBaseline != "" && folder.Absolute(g.JUnit) == folder.Absolute(g.WriteBaseline):
		return input.Errorf("--junit and --write-baseline name the same file")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return input.Blame(err)
	case len(text) > 0 && !bytes.Contains(text, []byte("<testsuite")):
		return input.Errorf("%s: --junit replaces only a JUnit file", g.JUnit)
	}
	return nil
}

func (g Gating) writeJUnit(result *gate.Result, source string) error {
	return folder.WriteFile(g.JUnit, func(w io.Writer) error { return result.WriteJUnit(w, filepath.Base(folder.Absolute(source))) })
}
