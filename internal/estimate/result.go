package estimate

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/stats"
)

// File holds a result within a folder.
const File = "estimate.json"

const formatVersion = 1

// What a [Probability] rests on.
const (
	Estimated = "estimated"
	// Unreliable means that a few failures carry nearly all the weight.
	Unreliable = "unreliable"
	NoneSeen   = "none_seen"
)

// Result is what is printed and stored.
type Result struct {
	FormatVersion int    `json:"format_version"`
	System        string `json:"system"`
	SystemVersion string `json:"system_version"`
	Horizon       int    `json:"horizon"`
	Seed          int64  `json:"seed"`
	// Nominal says in words what was stated about the disturbances.
	Nominal    string  `json:"nominal"`
	Method     string  `json:"method"`
	Led        bool    `json:"led_by_policy"`
	Confidence float64 `json:"confidence"`

	Any   Probability   `json:"any_failure"`
	Kinds []Probability `json:"by_failure"`

	Adaptation      Effort  `json:"adaptation"`
	Rounds          []Round `json:"rounds"`
	Estimation      Effort  `json:"estimation"`
	NominalEpisodes int64   `json:"nominal_episodes"`
	// MonteCarloSteps is about what plain sampling would take to be as precise about any failure.
	MonteCarloSteps float64 `json:"monte_carlo_steps,omitempty"`
	// Adversary is set beside the probabilities of a run, for contrast.
	Adversary *Adversary `json:"adversary,omitempty"`
	Notes     []string   `json:"notes"`
}

// Probability is the chance that a nominal episode has a failure at least once.
type Probability struct {
	Failure string `json:"failure,omitempty"`
	// Unless Status is Estimated there is no Value, and the interval is that of the nominal episodes alone.
	Status string   `json:"status"`
	Value  *float64 `json:"probability"`
	Low    float64  `json:"low"`
	High   float64  `json:"high"`
	// NominalHigh holds even if the proposal has missed a way to fail.
	NominalHigh float64 `json:"high_from_nominal_episodes"`
	// Failing counts episodes as they were drawn, so it says nothing about the field.
	Failing   int64   `json:"failing_episodes_drawn"`
	Effective float64 `json:"effective_sample_size"`
}

// Effort counts what was played.
type Effort struct {
	Episodes int64 `json:"episodes"`
	Steps    int64 `json:"steps"`
	Lost     int64 `json:"lost_episodes"`
}

// Round is one of adaptation.
type Round struct {
	// Margin names the one that it followed, of several.
	Margin string `json:"margin,omitempty"`
	// Level is the margin that its elite came down to. There is none if all of them failed.
	Level   *float64 `json:"level"`
	Failing int      `json:"failing_episodes"`
}

func newRound(margin string, level float64, failing int) Round {
	if math.IsInf(level, 0) {
		return Round{Margin: margin, Failing: failing}
	}
	return Round{margin, &level, failing}
}

// Adversary is how a tester fared that was trying to cause failures.
type Adversary struct {
	Tester  string  `json:"tester"`
	HitRate float64 `json:"hit_rate"`
}

// Read returns a stored result.
func Read(path string) (*Result, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	err = json.Unmarshal(text, result)
	switch {
	case result.FormatVersion > formatVersion:
		return nil, fmt.Errorf("%s: has format version %d; use a newer Gauntlet", path, result.FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: is damaged: %w", path, err)
	case result.FormatVersion < 1:
		return nil, fmt.Errorf("%s: is no estimate", path)
	}
	return result, nil
}

// Words gives the probability and its interval, or says why there is only a bound.
func (p Probability) Words() string {
	interval := fmt.Sprintf("%.0f%% interval %.3g to %.3g", 100*stats.Confidence, p.Low, p.High)
	switch {
	case p.Value != nil:
		return fmt.Sprintf("%.3g (%s)", *p.Value, interval)
	case p.Status == NoneSeen:
		return fmt.Sprintf("at most %.3g (none was seen, which does not make it 0)", p.High)
	}
	return fmt.Sprintf("no estimate, as the weights are worth only %.1f failures and %d are needed (%s, from the nominal episodes alone)", p.Effective, FewestEffective, interval)
}

// unestimated names the kinds that a weighted estimate of any failure may lack, if there are any.
func (r *Result) unestimated() string {
	const listed = 5
	if r.Any.Status != Estimated || r.NominalEpisodes == r.Estimation.Episodes {
		return ""
	}
	var names []string
	for _, kind := range r.Kinds {
		if kind.Status != Estimated {
			names = append(names, strconv.Quote(kind.Failure))
		}
	}
	if len(names) > listed {
		names = append(names[:listed], fmt.Sprintf("%d more", len(names)-listed))
	}
	return strings.Join(names, ", ")
}

// Explain says what the probabilities rest on, and what they are not.
func (r *Result) Explain() []string {
	lines := []string{fmt.Sprintf("Plain Monte Carlo: %d episodes, %d steps.", r.Estimation.Episodes, r.Estimation.Steps)}
	if r.Method == Importance {
		lines[0] = fmt.Sprintf("Importance sampling: %d episodes, %d steps, after %d steps that only adapted the proposal. Effective sample size: %.0f.",
			r.Estimation.Episodes, r.Estimation.Steps, r.Adaptation.Steps, r.Any.Effective)
	}
	if r.Led {
		lines = append(lines, "The run's policy led part of the proposal.")
	}
	if r.MonteCarloSteps > 0 {
		lines = append(lines,
			fmt.Sprintf("Plain Monte Carlo would take about %.2g steps to be as precise.", r.MonteCarloSteps),
			fmt.Sprintf("A way to fail that the proposal never met is not in the interval; the %d nominal episodes alone say at most %.3g.", r.NominalEpisodes, r.Any.NominalHigh))
	}
	if kinds := r.unestimated(); kinds != "" && r.Any.High < r.Any.NominalHigh {
		lines = append(lines, fmt.Sprintf("The interval for any failure rests on the margin to have led to the likeliest kinds; there is no estimate for %s.", kinds))
	}
	if a := r.Adversary; a != nil {
		lines = append(lines, fmt.Sprintf("Not a probability in the field: the tester %s, trying to cause failures, did so in %.3g%% of its episodes.", a.Tester, 100*a.HitRate))
	}
	return append(lines, r.Notes...)
}
