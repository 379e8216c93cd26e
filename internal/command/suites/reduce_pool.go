package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
	"github.com/gauntlet/gauntlet/suite/reduce"
)

const maxMatrixBytes = 128 << 20

// gathered is a pool and where it came from. A kill matrix alone has no entries and no machine.
type gathered struct {
	*reduce.Pool
	entries []suite.Entry
	machine *reduce.Machine
	seconds reduce.Seconds
}

// isMatrix tells a kill matrix from a folder or a case.
func isMatrix(source string) bool {
	info, err := os.Stat(source)
	return err == nil && !info.IsDir() && !strings.EqualFold(filepath.Ext(source), ".json")
}

func (r Reducing) gather(ctx context.Context, source string) (*gathered, error) {
	from, began := &gathered{}, time.Now()
	if isMatrix(source) {
		m, err := readMatrix(source, r.ByStep)
		if err != nil {
			return nil, err
		}
		from.Pool, from.seconds.Reading = &reduce.Pool{Names: m.Sequences, Steps: m.Steps, Matrix: m}, time.Since(began).Seconds()
		return from, nil
	}
	replaying := r.replaying()
	if err := from.read(ctx, source, replaying); err != nil {
		return nil, err
	}
	from.seconds.Reading, began = time.Since(began).Seconds(), time.Now()
	var err error
	switch needed := r.Order > 0 || r.Method == reduce.Kills; {
	case r.Matrix != "":
		from.Matrix, err = readMatrixOf(from.entries, r.Matrix, r.ByStep)
	case !r.NoMutants && (needed || replaying.canStart(from.entries[0].Case)):
		take := func(i int) (suite.Entry, error) { return from.entries[i], nil }
		from.Matrix, err = killMatrix(ctx, len(from.entries), take, replaying, cmp.Or(r.Order, 2))
		if errors.Is(err, mutation.ErrNoMutants) && !needed {
			err = nil
		}
	}
	from.seconds.KillMatrix = time.Since(began).Seconds()
	return from, err
}

// read takes the cases one at a time and lets go of their traces, which are most of their size.
func (from *gathered) read(ctx context.Context, source string, replaying Replaying) error {
	paths, err := suite.Files(source)
	if err != nil {
		return input.Blame(err)
	}
	labeller := &labeller{Replaying: replaying}
	defer labeller.close()
	texts := sharedTexts{}
	names, all, labelled := make([]string, len(paths)), make([]*cases.Case, len(paths)), 0
	for i, path := range paths {
		c, err := cases.Read(path)
		if err != nil {
			return input.Blame(err)
		}
		entry := suite.Entry{Path: path, Case: c}
		if err := cmp.Or(ctx.Err(), labeller.label(ctx, entry)); err != nil {
			return err
		}
		if len(c.Labels) > 0 {
			labelled++
		}
		switch {
		case len(c.Labels) > 0 && len(c.Labels) != len(c.Actions):
			return input.Errorf("%s: has labels for %d of %d steps", path, len(c.Labels), len(c.Actions))
		case labelled > 0 && labelled <= i:
			return input.Errorf("only one of %s and %s has labels; name the system with --config, and all get them", paths[0], path)
		case i == 0 && c.Fields != nil:
			from.machine = reduce.NewMachine(c.Fields.Observation)
		case i == 0:
			from.machine = reduce.NewMachine(nil)
		}
		from.machine.Record(c)
		texts.share(c)
		// An exact case does not fit any system without its trace.
		if !c.Exact {
			c.Trace, c.Fields = nil, nil
		}
		names[i], all[i], from.entries = entry.Name(), c, append(from.entries, entry)
	}
	from.Pool = reduce.PoolOf(names, all)
	return nil
}

// sharedTexts keeps one copy of each label and action name for all the cases of a pool.
type sharedTexts map[string]string

func (t sharedTexts) share(c *cases.Case) {
	shared := func(text string) string {
		if _, known := t[text]; !known {
			t[text] = text
		}
		return t[text]
	}
	for step, labels := range c.Labels {
		for i, label := range labels {
			labels[i] = shared(label)
		}
		c.Labels[step] = slices.Clone(labels)
	}
	for index, name := range c.ActionNames {
		c.ActionNames[index] = shared(name)
	}
}

// labeller plays cases to learn their labels, and keeps a system for as long as they share it.
type labeller struct {
	Replaying
	system string
	record func(suite.Entry) (*cases.Case, error)
	stop   func() error
}

func (l *labeller) close() {
	if l.stop != nil {
		_ = l.stop()
		l.stop = nil
	}
}

// label trusts the labels of a case, unless another system is named.
func (l *labeller) label(ctx context.Context, entry suite.Entry) error {
	if !l.canStart(entry.Case) || len(entry.Labels) > 0 && l.Config == "" && len(l.Overrides) == 0 {
		return nil
	}
	if system := fmt.Sprint(entry.Learned, entry.System); system != l.system {
		l.close()
		if err := l.open(ctx, entry); err != nil {
			return err
		}
		l.system = system
	}
	played, err := l.record(entry)
	if err != nil {
		return blameScoring(fmt.Errorf("%s: %w", entry.Path, err))
	}
	entry.Labels = played.Labels
	return nil
}

func (l *labeller) open(ctx context.Context, first suite.Entry) error {
	_, game, err := l.Replaying.open(ctx, first)
	if err != nil {
		return err
	}
	l.stop = game.Close
	scorer := mutation.NewPassingScorer(game, 0)
	l.record = func(entry suite.Entry) (*cases.Case, error) {
		sequence, err := mutation.SequenceOf(entry.Name(), entry.Case, game.Spec())
		if err != nil {
			return nil, input.Blame(err)
		}
		return scorer.Case(sequence)
	}
	return nil
}

func readMatrix(path string, byStep bool) (*mutation.Matrix, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxMatrixBytes {
		return nil, input.Errorf("%s: is larger than the limit of %d MiB", path, maxMatrixBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	m, err := reduce.ParseMatrix(data, dataset.ParseSheet, byStep)
	if err != nil {
		return nil, input.Errorf("%s is not a usable kill matrix: %w", path, err)
	}
	return m, nil
}

// readMatrixOf gives each case the row of its name, with or without .json.
func readMatrixOf(entries []suite.Entry, path string, byStep bool) (*mutation.Matrix, error) {
	read, err := readMatrix(path, byStep)
	if err != nil {
		return nil, err
	}
	rows := map[string]int{}
	for row, name := range read.Sequences {
		rows[strings.TrimSuffix(name, ".json")] = row
	}
	m := &mutation.Matrix{Mutants: read.Mutants, FirstOrder: read.FirstOrder, Pairs: read.Pairs}
	for _, entry := range entries {
		row, ok := rows[strings.TrimSuffix(entry.Name(), ".json")]
		steps := len(entry.Actions)
		switch {
		case !ok:
			return nil, input.Errorf("%s: has no row for the case %s", path, entry.Name())
		case read.Steps[row] != steps && (byStep || read.Steps[row] != 1):
			return nil, input.Errorf("%s: gives %s %d steps, and the case has %d", path, entry.Name(), read.Steps[row], steps)
		}
		kills := slices.Clone(read.Row(row))
		for mutant, kill := range kills {
			if kill != 0 && !byStep {
				kills[mutant] = mutation.NewKill(steps, kill.Severity())
			}
		}
		m.Sequences, m.Steps, m.Kills = append(m.Sequences, entry.Name()), append(m.Steps, steps), append(m.Kills, kills...)
	}
	return m, nil
}
