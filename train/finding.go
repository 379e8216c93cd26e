package train

import (
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// found takes in a failure in an episode's latest step.
func (l *Loop) found(episode *Episode, failure env.Failure) (err error) {
	id, risk, phase := identify(l.spec, failure), l.spec.Failures[failure.Kind].Risk, &l.Phase
	sought := l.options.Objective == nil || l.options.Objective.Worth[failure.Kind] > 0
	lastSeen, seen := l.Seen[id]
	l.Seen[id] = phase.Number
	newToPhase, newToAgent := !seen || lastSeen < phase.Number, !seen || lastSeen < phase.Since

	again := len(episode.Findings) > 0
	l.Counts.count(l.Counts.Steps, episode.Number, verdict{risk, again, !seen, sought})
	phase.Found.count(l.Counts.Steps-phase.Before.Steps, episode.Number-phase.Before.Episodes, verdict{risk, again, newToPhase, sought})

	finding := Finding{Failure: failure, Step: len(episode.Steps) - 1, New: !seen}
	asCase := func() *cases.Case { return episode.asCase(l.spec, failure, l.game.Log(episode.Lane)) }
	if finding.New && l.options.Cases != nil {
		finding.Stored, err = l.options.Cases.Offer(failure.Kind, id, asCase)
	}
	if newToAgent && l.options.Found != nil {
		l.options.Found(asCase())
	}
	episode.Findings, l.taken.New = append(episode.Findings, finding), append(l.taken.New, newToAgent)
	return err
}

// verdict says how a failure counts.
type verdict struct {
	risk float64
	// again means that its episode had already failed.
	again, distinct, sought bool
}

func (t *Tally) count(step, episode int64, v verdict) {
	if t.Failures == 0 {
		t.FirstFailureStep, t.FirstFailureEpisode = new(step), new(episode)
	}
	t.Failures, t.Risk = t.Failures+1, t.Risk+v.risk
	if !v.again {
		t.FailedEpisodes++
	}
	if v.distinct {
		t.DistinctFailures, t.DistinctRisk = t.DistinctFailures+1, t.DistinctRisk+v.risk
	}
	if v.sought {
		t.Sought++
	}
	if v.sought && v.distinct {
		t.DistinctSought++
	}
}
