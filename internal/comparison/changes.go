package comparison

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// Opener starts a group's system with one lane.
type Opener func(ctx context.Context, group *PlannedGroup) (env.Game, error)

// Track tells what became of each failure that was found in either version of the
// system. A search that misses a failure proves nothing, so it replays the cases.
func (p *Plan) Track(ctx context.Context, dir string, open Opener) ([]Changes, error) {
	var all []Changes
	for i := 0; i < len(p.Tables) && p.Tables[i].Side != ""; i += 2 {
		tables := [2]*PlannedTable{newSide: &p.Tables[i], oldSide: &p.Tables[i+1]}
		found := map[failureKey]*history{}
		for side, table := range tables {
			if err := p.collect(dir, table, side, found); err != nil {
				return nil, err
			}
		}
		histories := slices.SortedFunc(maps.Values(found), func(a, b *history) int {
			return cmp.Or(cmp.Compare(b.Risk, a.Risk), cmp.Compare(a.Failure, b.Failure), cmp.Compare(a.Signature, b.Signature))
		})
		// One version runs at a time, as the two may need the same port or device.
		for _, r := range []round{{newSide, newSide}, {oldSide, oldSide}, {oldSide, newSide}, {newSide, oldSide}} {
			game, err := open(ctx, tables[r.player].Baseline())
			if err != nil {
				return nil, err
			}
			err = r.play(ctx, dir, game, histories, p.Replays)
			if _ = game.Close(); err != nil {
				return nil, err
			}
		}
		all = append(all, judgeAll(tables, histories))
	}
	return all, nil
}

// The positions of the two versions in the arrays of a history.
const (
	newSide = iota
	oldSide
)

var sideNames = [2]string{newSide: New, oldSide: Old}

type failureKey struct{ failure, signature string }

// history is what is known about one failure in each version.
type history struct {
	Change
	// found says whether the version's runs found it, and cases lists their different files.
	found [2]bool
	cases [2][]string
	// replayed is what those cases did: first by their own version, then by the one that played them.
	replayed [2][2]trial
	// inPassing says that the version failed like this in the case of another failure.
	inPassing [2]bool
	// companions are the other failures that its cases show in their own version.
	companions []string
}

// collect adds the failures and cases of all runs of one version.
func (p *Plan) collect(dir string, table *PlannedTable, side int, found map[failureKey]*history) error {
	note := func(failure Change) *history {
		key := failureKey{failure.Failure, failure.Signature}
		if found[key] == nil {
			found[key] = &history{Change: failure}
		}
		found[key].found[side] = true
		return found[key]
	}
	seen := map[[sha256.Size]byte]bool{}
	for i := range table.Groups {
		for index := range p.Seeds {
			run := p.task(&table.Groups[i], index).Dir
			files, globErr := fs.Glob(os.DirFS(dir), path.Join(run, "failures", "*.json"))
			if err := errors.Join(globErr, scanDiscoveries(filepath.Join(dir, run), func(_ int64, failure Change) { note(failure) })); err != nil {
				return err
			}
			for _, file := range files {
				c, err := cases.Read(filepath.Join(dir, file))
				if err != nil {
					return err
				}
				inputs, err := json.Marshal([]any{c.Failure, c.Signature, c.Seed, c.Start, c.Actions})
				if err != nil {
					return err
				}
				if digest := sha256.Sum256(inputs); !seen[digest] {
					h := note(Change{Failure: c.Failure, Signature: c.Signature, Risk: c.Risk})
					h.cases[side], seen[digest] = append(h.cases[side], file), true
				}
			}
		}
	}
	return nil
}

func judgeAll(tables [2]*PlannedTable, histories []*history) Changes {
	changes := Changes{
		Settings: tables[newSide].Settings, Counts: map[Fate]int{}, Failures: []Change{},
		NewVersion: tables[newSide].Baseline().SystemVersion, OldVersion: tables[oldSide].Baseline().SystemVersion,
	}
	for _, fate := range Fates {
		changes.Counts[fate] = 0
	}
	for _, h := range histories {
		h.Fate, h.Case, h.Evidence = h.judge()
		changes.Counts[h.Fate]++
		changes.Failures = append(changes.Failures, h.Change)
	}
	slices.SortStableFunc(changes.Failures, func(a, b Change) int { return slices.Index(Fates, a.Fate) - slices.Index(Fates, b.Fate) })
	return changes
}
