package comparison

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
)

// strength orders what a replay can show, from the clean pass to the sure failure.
type strength int

const (
	untried strength = iota
	passed
	unplayable
	failedOtherwise
	sometimes
	always
)

// trial is the strongest result that a failure's cases had on one version.
type trial struct {
	strength
	file, detail string
}

// round is the replay of one version's cases on a version, which may be the same.
type round struct{ origin, player int }

// play leaves out the failures that the runs of both versions found.
func (r round) play(ctx context.Context, dir string, game env.Game, histories []*history, runs int) error {
	seen := map[string]bool{}
	for _, h := range histories {
		if h.found[newSide] && h.found[oldSide] {
			continue
		}
		files, best := h.cases[r.origin], &h.replayed[r.origin][r.player]
		for i := 0; i < len(files) && best.strength < always; i++ {
			t, others, err := replay(game, filepath.Join(dir, files[i]), runs, h.companions)
			if err = cmp.Or(context.Cause(ctx), err); err != nil {
				return fmt.Errorf("replaying %s on the %s version: %w", files[i], sideNames[r.player], err)
			}
			if t.file = files[i]; t.strength > best.strength {
				*best = t
			}
			if r.origin == r.player {
				h.companions = append(h.companions, others...)
			}
			for _, title := range others {
				seen[title] = true
			}
		}
	}
	for _, h := range histories {
		h.inPassing[r.player] = h.inPassing[r.player] || seen[env.FailureTitle(h.Failure, h.Signature)]
	}
	return nil
}

// replay also returns the titles of all other failures that occurred.
func replay(game env.Game, file string, runs int, companions []string) (t trial, others []string, err error) {
	c, err := cases.Read(file)
	if err != nil {
		return t, nil, err
	}
	actions, misfit := c.ActionsFor(game.Spec())
	if misfit != nil {
		return trial{strength: unplayable, detail: misfit.Error()}, nil, nil //nolint:nilerr // A misfit is a result.
	}
	// Another version need not keep to the recording; without one, only an obstacle is a difference.
	c.Trace = nil
	r, err := suite.Replay(game, c, actions, suite.ReplayOptions{Runs: runs})
	switch {
	case errors.Is(err, env.ErrBadStart), errors.Is(err, env.ErrLost):
		return trial{strength: unplayable, detail: err.Error()}, nil, nil
	case err != nil:
		return t, nil, err
	}
	t = trial{strength: passed, detail: fmt.Sprintf("in %d of %d replays", r.Reproduced, r.Runs)}
	unforeseen := slices.DeleteFunc(slices.Clone(r.OtherFailures), func(title string) bool {
		// A failure that came with this one before is no news, unless it now ends the episode.
		return slices.Contains(companions, title) && r.FirstDifference == nil
	})
	switch {
	case r.Reproduced == r.Runs:
		t.strength = always
	case r.Reproduced > 0:
		t.strength = sometimes
	case len(unforeseen) > 0:
		t.strength, t.detail = failedOtherwise, unforeseen[0]
	case r.Verdict == suite.Inconclusive:
		t.strength, t.detail = unplayable, fmt.Sprintf("at step %d, %s", r.FirstDifference.Step, r.FirstDifference.What)
	}
	return t, r.OtherFailures, nil
}

func (h *history) judge() (fate Fate, file, evidence string) {
	if files := slices.Concat(h.cases[:]...); len(files) > 0 {
		file = files[0]
	}
	side, other := newSide, oldSide
	if !h.found[side] {
		side, other = other, side
	}
	own, crossed := h.replayed[side][side], h.replayed[side][other]
	here, there := "the "+sideNames[side]+" version", "the "+sideNames[other]+" version"
	found := "found in " + here
	switch {
	case h.found[other]:
		return Persisting, file, "found in both versions"
	case crossed.strength >= sometimes:
		return Persisting, crossed.file, fmt.Sprintf("%s, and %s repeats it %s", found, there, crossed.detail)
	case h.inPassing[other]:
		return Persisting, file, fmt.Sprintf("%s, and %s shows it in the case of another failure", found, there)
	case file == "":
		return Unchecked, "", found + ", but no run kept a case of it; raise keep.cases"
	case own.strength == sometimes:
		return Flaky, own.file, fmt.Sprintf("%s, which repeats it only %s", found, own.detail)
	case own.strength < always:
		return Flaky, own.file, found + ", which never repeats it"
	case crossed.strength == failedOtherwise:
		return Changed, crossed.file, fmt.Sprintf("%s; %s fails the case with %s", found, there, crossed.detail)
	case crossed.strength == unplayable:
		return Inapplicable, crossed.file, fmt.Sprintf("%s; %s cannot play the case: %s", found, there, crossed.detail)
	}
	passes := "its case"
	if len(h.cases[side]) > 1 {
		passes = fmt.Sprintf("all %d of its cases", len(h.cases[side]))
	}
	return [2]Fate{newSide: Introduced, oldSide: Fixed}[side], own.file, fmt.Sprintf("%s repeats it %s, and %s passes %s", here, own.detail, there, passes)
}
