package run

import (
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/train"
)

// Status says why a run stopped.
type Status string

// The statuses. A run that was killed is left as Running.
const (
	Running      Status = "running"
	Finished     Status = "finished"
	FirstFailure Status = "first_failure"
	TimeLimit    Status = "time_limit"
	Interrupted  Status = "interrupted"
	Diverged     Status = "diverged"
	Broken       Status = "error"
	// DryRun is an execution that was not armed, and Killed one that was recovered from its journal.
	DryRun Status = "dry_run"
	Killed Status = "killed"
)

// Outcome is what a run or one of its phases found.
type Outcome struct {
	train.Tally
	// FailureRate is the share of episodes that failed, under this tester and not in the field.
	FailureRate         float64    `json:"failure_rate"`
	FailureRateInterval [2]float64 `json:"failure_rate_interval"`
}

func newOutcome(tally train.Tally) Outcome {
	rate, low, high := tally.FailureRate()
	return Outcome{tally, rate, [2]float64{low, high}}
}

// Summary is what summary.json holds.
type Summary struct {
	FormatVersion int    `json:"format_version"`
	Status        Status `json:"status"`
	Error         string `json:"error,omitempty"`
	Outcome
	// MeanReward is for one episode, in games that have rewards of their own.
	MeanReward *float64 `json:"mean_reward,omitempty"`
	Updates    int64    `json:"updates"`
	// Seconds adds up all sittings, less any time lost to a kill.
	Seconds float64 `json:"seconds"`

	Seed          int64  `json:"seed"`
	Tester        string `json:"tester"`
	Backend       string `json:"backend"`
	Kernel        string `json:"kernel"`
	WeightsSHA256 string `json:"weights_sha256"`
	Version       string `json:"version"`
	System        string `json:"system"`
	SystemVersion string `json:"system_version"`

	WarmStart *setup.WarmStart `json:"warm_start,omitempty"`
	FineTuned *FineTuned       `json:"fine_tuned,omitempty"`

	// Out is the run folder and RiskiestCase a file in it, as the command was given them.
	Out          string `json:"out,omitempty"`
	Cases        int    `json:"cases"`
	RiskiestCase string `json:"riskiest_case,omitempty"`
	// Outside means that replaying a case needs the config.
	Outside bool `json:"-"`
	// CheckpointStep is where --resume would go on from.
	CheckpointStep *int64 `json:"checkpoint_step,omitempty"`

	// Closest is set if training found nothing on a system that has a margin.
	Closest *Closest `json:"closest,omitempty"`

	// Search is set by exhaustive testers. One that is complete ends the run early.
	Search *agent.Searched `json:"search,omitempty"`
	Phases []PhaseSummary  `json:"phases,omitempty"`

	// Coverage is set for scenario models and the platoon.
	Coverage []catalog.Coverage `json:"coverage,omitempty"`

	// Execution is set for a run on a physical system.
	*report.Execution
}

// Summarize counts what has been played so far.
func (s *Session) Summarize(status Status, err error) *Summary {
	spec := s.Game.Spec()
	summary := &Summary{
		FormatVersion: 1, Status: status, Outcome: newOutcome(s.Loop.Tally()), Seconds: time.Since(s.began).Seconds(),
		Seed: s.Seed, Tester: s.Tester.Kind, Backend: s.compute.Name(), Kernel: s.compute.Kernel(),
		Version: version.Number, System: spec.Name, SystemVersion: spec.Version, Outside: s.IsOutside(),
	}
	if err != nil {
		summary.Error = err.Error()
	}
	if covering, ok := s.System.Options.(catalog.Covering); ok {
		summary.Coverage = covering.Coverage(s.Loop.Covers)
	}
	if spec.Rewarded && summary.Episodes > 0 {
		summary.MeanReward = new(summary.Reward / float64(summary.Episodes))
	}
	if s.Folder != nil {
		summary.Out, summary.Cases, summary.RiskiestCase = s.Folder.Dir, s.cases.Len(), s.cases.Riskiest()
	}
	return summary
}
