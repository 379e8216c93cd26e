package estimate

import (
	"fmt"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// FewestEffective is the effective number of failures below which their weights are not trusted.
const FewestEffective = 30

// account counts one kind of failure.
type account struct {
	// possible also has the lost episodes, which might have failed.
	failed, possible stats.Weighted
	// These count among the nominal episodes alone.
	nominalFailed, nominalPossible int64
}

func (a *account) add(weight float64, nominal, certain bool) {
	if a.possible.Add(weight); certain {
		a.failed.Add(weight)
	}
	if nominal {
		if a.nominalPossible++; certain {
			a.nominalFailed++
		}
	}
}

// ledger counts the episodes of the estimate.
type ledger struct {
	any                             account
	kinds                           []account
	episodes, nominal, nominalSteps int64
}

func newLedger(kinds int) *ledger { return &ledger{kinds: make([]account, kinds)} }

func (l *ledger) add(t *trace) {
	if l.episodes++; t.nominal {
		l.nominal, l.nominalSteps = l.nominal+1, l.nominalSteps+t.steps
	}
	for _, hit := range t.hits {
		l.kinds[hit.kind].add(hit.weight, t.nominal, true)
	}
	if len(t.hits) > 0 {
		l.any.add(t.hits[0].weight, t.nominal, true)
	} else if t.lost {
		l.any.add(t.lostWeight, t.nominal, false)
	}
	for kind := 0; t.lost && kind < len(l.kinds); kind++ {
		if !t.failed(kind) {
			l.kinds[kind].add(t.lostWeight, t.nominal, false)
		}
	}
}

func (l *ledger) probability(name string, a *account) Probability {
	exact := stats.Binomial(a.nominalFailed, l.nominal)
	exact.High = stats.Binomial(a.nominalPossible, l.nominal).High
	p := Probability{
		Failure: name, Status: Estimated, Value: &exact.Value, Low: exact.Low, High: exact.High, NominalHigh: exact.High,
		Failing: a.failed.Count, Effective: a.failed.Effective(),
	}
	switch {
	case a.failed.Count == 0:
		p.Status, p.Value = NoneSeen, nil
	case l.nominal == l.episodes:
	case p.Effective < FewestEffective:
		p.Status, p.Value = Unreliable, nil
	default:
		weighted := a.failed.Rate(l.episodes)
		p.Value, p.Low, p.High = &weighted.Value, weighted.Low, a.possible.Rate(l.episodes).High
	}
	return p
}

func (l *ledger) conclude(r *Result, spec *env.Spec) {
	r.Confidence, r.NominalEpisodes, r.Any, r.Kinds = stats.Confidence, l.nominal, l.probability("", &l.any), []Probability{}
	for kind, name := range spec.FailureNames() {
		r.Kinds = append(r.Kinds, l.probability(name, &l.kinds[kind]))
	}
	if kinds := r.unestimated(); kinds != "" && !hasOneScale(spec) {
		r.Any.High = max(r.Any.High, r.Any.NominalHigh)
		r.Notes = append(r.Notes, fmt.Sprintf("There is no estimate for %s, so that for any failure may be too low, and its interval reaches up to the bound from the nominal episodes.", kinds))
	} else if r.Any.Status == Estimated && l.nominal > 0 && l.nominal < l.episodes {
		p := *r.Any.Value
		if variance := l.any.failed.Squares/float64(l.episodes) - p*p; variance > 0 {
			r.MonteCarloSteps = p * (1 - p) / variance * float64(l.episodes) * float64(l.nominalSteps) / float64(l.nominal)
		}
	}
	if lost := r.Estimation.Lost; lost > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d of the episodes were lost. Upper ends count them as failing; the estimates and lower ends do not, and may be too low.", lost))
	}
}
