package shrink

import "cmp"

// shrinkFlaky starts over, and judges every edit by its rate. The bar is set once, by the
// original's rate, so that it cannot sink from one lucky edit to the next.
func (s *shrinker) shrinkFlaky(original plan) error {
	failed, longest, err := s.count(original, s.Runs, 0)
	if err != nil || failed == 0 {
		return err
	}
	s.best, s.sure, s.reproduced, s.quorum = longest, longest, failed, max((3*failed+3)/4, 2)
	if failed == s.Runs {
		// Only an edit was unsteady, and a case that always fails must not become one that may not.
		s.quorum = max(failed, 2)
	}
	clear(s.rejected)
	if failed < s.quorum {
		return nil
	}
	for before := (*episode)(nil); before != s.best && err == nil; {
		before = s.best
		err = s.removeBlocks()
	}
	if s.best == s.sure {
		return err
	}
	// The runs that chose an edit flatter it, so the rate comes from new ones.
	again, _, countErr := s.count(s.best.plan, s.Runs, 0)
	if countErr == nil && 2*again > failed {
		s.sure, s.reproduced = s.best, again
	}
	return cmp.Or(err, countErr)
}

// playOften returns the plan as played, if that then meets the quorum twice over.
func (s *shrinker) playOften(p plan) (played *episode, err error) {
	// At the quorum's rate, so many runs show the failure 19 times in 20.
	for runs := 3 * s.Runs / s.quorum; runs > 0 && played == nil; runs-- {
		if played, err = s.play(p, skipIllegal); err != nil {
			return nil, err
		}
	}
	for round := 0; round < 2 && played != nil; round++ {
		if failed, _, err := s.count(played.plan, s.Runs, s.quorum); err != nil || failed < s.quorum {
			return nil, err
		}
	}
	return played, nil
}

// count plays a plan as written, and gives up once fewer than needed of the runs can fail.
func (p *player) count(of plan, runs, needed int) (failed int, longest *episode, err error) {
	for ; runs > 0 && failed+runs >= needed; runs-- {
		played, err := p.play(of, asWritten)
		if err != nil {
			return 0, nil, err
		} else if played == nil {
			continue
		}
		if failed++; longest == nil || len(played.actions) > len(longest.actions) {
			longest = played
		}
	}
	return failed, longest, nil
}
