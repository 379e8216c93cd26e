package physical

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/train"
)

// The verdicts on a simulated failure.
const (
	confirmed     = "confirmed"
	notReproduced = "not reproduced"
	// inconclusive means that every episode on it was lost or cut short.
	inconclusive = "inconclusive"
	notRun       = "not run"
)

// confirmer is a recorder that also holds real episodes against simulated failures.
type confirmer struct {
	train.Recorder
	expected []expectation
	spec     *env.Spec
	results  []report.Confirmation
	// latest is the number of the latest episode recorded.
	latest int64
}

func newConfirmer(p *plan, spec *env.Spec, recorder train.Recorder) *confirmer {
	c := &confirmer{Recorder: recorder, expected: p.Expected, spec: spec, results: make([]report.Confirmation, len(p.Expected))}
	for i, e := range p.Expected {
		slices.Sort(e.Signatures)
		c.results[i] = report.Confirmation{Case: e.Case, Failure: e.Failure, Verdict: notRun, Simulated: int64(len(e.Signatures))}
	}
	return c
}

// keepConfirming is [run.Session.KeepIn] for an execution.
func keepConfirming(s *run.Session, dir string, p *plan) (*confirmer, error) {
	err := s.KeepIn(dir)
	c := newConfirmer(p, s.Game.Spec(), s.Options.Recorder)
	s.Options.Recorder = c
	return c, err
}

// Episode implements [train.Recorder].
func (c *confirmer) Episode(episode *train.Episode) error {
	if c.latest = episode.Number; len(c.expected) > 0 && c.expected[0].Case != "" {
		c.judge(int((episode.Number-1)%int64(len(c.expected))), episode)
	} else {
		for i := range c.expected {
			c.judge(i, episode)
		}
	}
	return c.Recorder.Episode(episode)
}

func (c *confirmer) judge(i int, episode *train.Episode) {
	expected, result := &c.expected[i], &c.results[i]
	var sameName, sameSignature bool
	for _, finding := range episode.Findings {
		if c.spec.Failures[finding.Kind].Name == expected.Failure {
			_, known := slices.BinarySearch(expected.Signatures, finding.Signature)
			sameName, sameSignature = true, sameSignature || known
		}
	}
	played := episode.End == env.Terminated || episode.End == env.Truncated && len(episode.Steps) >= expected.Steps
	if sameName || played {
		result.Episodes++
	}
	if sameName {
		result.Confirmed++
	}
	if sameSignature {
		result.SameSignature++
	}
	switch {
	case result.Confirmed > 0:
		result.Verdict = confirmed
	case result.Episodes > 0:
		result.Verdict = notReproduced
	default:
		result.Verdict = inconclusive
	}
}
