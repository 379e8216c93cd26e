package run

import "slices"

// PhaseSummary counts one test phase as if it were a run of its own.
type PhaseSummary struct {
	// FirstStep is the run's step with which it began.
	FirstStep int64 `json:"first_step"`
	Outcome
	// NewFailures counts its distinct failures that no earlier phase had found.
	NewFailures   int64  `json:"new_failures"`
	Fresh         bool   `json:"fresh_tester"`
	SystemVersion string `json:"system_version"`
	// Learned is the file in the run folder with what the system knew, if it had learned.
	Learned   string           `json:"learned,omitempty"`
	Operation OperationSummary `json:"operation,omitzero"`
}

// OperationSummary counts the operation before a test phase.
type OperationSummary struct {
	Steps    int64 `json:"steps"`
	Episodes int64 `json:"episodes"`
	// OnFailures counts the episodes that went over a failure found earlier.
	OnFailures int64   `json:"episodes_on_failures"`
	Failures   int64   `json:"failures"`
	Reward     float64 `json:"reward"`
}

func (p *phases) operated() OperationSummary {
	tally, _ := p.operation.PhaseTally()
	return OperationSummary{Steps: tally.Steps, Episodes: tally.Episodes, OnFailures: p.tutor.Rehearsed, Failures: tally.Failures, Reward: tally.Reward}
}

func (p *phases) tested() PhaseSummary {
	summary := p.Present
	tally, unprecedented := p.Loop.PhaseTally()
	summary.Outcome, summary.NewFailures, summary.SystemVersion = newOutcome(tally), unprecedented, p.Game.Spec().Version
	return summary
}

// summaries lists the test phases that have begun.
func (p *phases) summaries() []PhaseSummary {
	if !p.Testing {
		return p.Ended
	}
	return append(slices.Clip(p.Ended), p.tested())
}

// share is how much of the run's work is behind, counting a shortened phase in full.
func (p *phases) share() float64 {
	var spared, all int64
	for i, stage := range p.Stages {
		if all += stage.Operation + stage.Steps; i < len(p.Ended) {
			spared += stage.Steps - p.Ended[i].Steps
		}
	}
	return float64(p.work()+spared) / float64(all)
}
