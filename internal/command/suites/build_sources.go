package suites

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

// mostWitnesses bounds the cases of one failure that are kept, in case the shortest does not fail again.
const mostWitnesses = 3

// witness is a case of a distinct failure, and where its system is described.
type witness struct {
	suite.Entry
	config string
}

// system is equal for cases that can be played on the same running system.
func (w witness) system() string {
	if w.config != "" && w.Learned == "" {
		return w.config
	}
	return fmt.Sprintln(w.config, filepath.Dir(w.Path), w.Learned, w.System)
}

// gatherWitnesses lists the shortest cases of each distinct failure, and counts them in result.
func gatherWitnesses(ctx context.Context, sources []string, config string, result *shrink.Result) (failures [][]witness, err error) {
	known := map[[3]string]int{}
	for _, source := range sources {
		files, err := caseFiles(source)
		if err != nil {
			return nil, input.Blame(err)
		}
		for _, file := range files {
			c, err := cases.Read(file.Path)
			switch {
			case err != nil:
				return nil, input.Blame(err)
			case ctx.Err() != nil:
				return nil, context.Cause(ctx)
			case c.Failure == "":
				result.Passing++
				continue
			}
			if file.Case = c; config != "" || len(c.System) > 0 {
				file.config = config
			}
			key := [3]string{c.SystemName, c.Failure, c.Signature}
			if _, ok := known[key]; !ok {
				known[key], failures = len(failures), append(failures, nil)
			}
			same := slices.Concat(failures[known[key]], []witness{file})
			slices.SortStableFunc(same, func(a, b witness) int { return cmp.Compare(len(a.Actions), len(b.Actions)) })
			failures[known[key]] = same[:min(len(same), mostWitnesses)]
		}
		result.Read += len(files)
	}
	if result.Distinct = len(failures); len(failures) == 0 {
		return nil, input.Errorf("%s: holds no case of a failure, so there is nothing to build a suite from", strings.Join(sources, ", "))
	} else if len(failures) > suite.MaxCases {
		return nil, input.Errorf("there are %d distinct failures; the limit of a suite is %d", len(failures), suite.MaxCases)
	}
	return failures, nil
}

// caseFiles lists the unread cases of a comparison, a run, a suite or a single file. Only
// those of a run come with a config.
func caseFiles(source string) (files []witness, err error) {
	if folder.Exists(filepath.Join(source, comparison.PlanFile)) {
		return comparisonFiles(source)
	}
	config := filepath.Join(source, folder.ConfigFile)
	if !folder.Exists(config) || !folder.Exists(filepath.Join(source, folder.FailuresDir)) {
		config = ""
	} else if found, _ := fs.Glob(os.DirFS(source), folder.FailuresDir+"/*.json"); len(found) == 0 {
		return nil, nil
	}
	paths, err := suite.Files(source)
	for _, path := range paths {
		files = append(files, witness{suite.Entry{Path: path}, config})
	}
	return files, err
}

func comparisonFiles(dir string) (files []witness, err error) {
	plan, err := comparison.ReadPlan(dir)
	if err != nil {
		return nil, err
	}
	for _, task := range plan.Tasks() {
		if run := filepath.Join(dir, task.Dir); folder.Exists(filepath.Join(run, folder.FailuresDir)) {
			more, err := caseFiles(run)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		}
	}
	return files, nil
}
