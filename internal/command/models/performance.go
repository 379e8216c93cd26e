package models

import (
	"context"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// Trial says how mechanisms are rated.
type Trial struct {
	Runs       int     `json:"runs"`
	Steps      int     `json:"steps"`
	TimeWeight float64 `json:"time_weight"`
}

// Performance rates a system's mechanisms.
type Performance struct {
	System string `json:"system"`
	Seed   int64  `json:"seed"`
	// Defects lists the bugs and mutants that the config switches on.
	Defects []string `json:"defects"`
	Trial
	// StepsNeeded is how many steps in all it takes to know the metrics within Precision.
	StepsNeeded int          `json:"steps_needed"`
	Precision   float64      `json:"precision"`
	Mechanisms  []Rating     `json:"mechanisms"`
	Pairs       []RatingPair `json:"pairs"`
}

// Rating is one mechanism's.
type Rating struct {
	Name string `json:"name"`
	corridor.Metrics
	ByRun []float64 `json:"p_by_run"`
}

// RatingPair tests whether two mechanisms' p differs, by Mann-Whitney over the runs.
type RatingPair struct {
	A           string  `json:"a"`
	B           string  `json:"b"`
	PValue      float64 `json:"p_value"`
	Significant bool    `json:"significant"`
}

func (t Trial) validate() error {
	const mostRuns, mostSteps = 1000, 100_000
	switch weighs := 0 <= t.TimeWeight && t.TimeWeight <= 1; {
	case t.Runs > mostRuns:
		return input.Errorf("--runs must be at most %d, not %d", mostRuns, t.Runs)
	case t.Steps > mostSteps:
		return input.Errorf("--steps must be at most %d, not %d", mostSteps, t.Steps)
	case !weighs:
		return input.Errorf("--time-weight must be from 0 to 1, not %v", t.TimeWeight)
	}
	return nil
}

// RateMechanisms runs each mechanism of the job's system in the same nominal environments.
func RateMechanisms(ctx context.Context, job *setup.Job, trial Trial) (*Performance, error) {
	if err := job.RefuseStarts("model performance"); err != nil {
		return nil, err
	}
	const precision = 0.01
	contest, ok := job.System.Options.(catalog.Contest)
	if !ok {
		return nil, input.Errorf("the system %s has no self-organisation mechanism to rate; try cell, pills, grid or news", job.System.Kind)
	}
	if err := trial.validate(); err != nil {
		return nil, err
	}
	contenders, err := contest.Contenders()
	if err != nil {
		return nil, job.Blame("system", err)
	}
	defects, err := defectsOf(job)
	if err != nil {
		return nil, err
	}
	result := &Performance{
		System: job.System.Kind, Seed: job.Seed, Defects: defects, Trial: trial, Pairs: []RatingPair{},
		StepsNeeded: corridor.StepsNeeded(precision), Precision: precision,
	}
	for _, contender := range contenders {
		rating, err := trial.rate(ctx, contender, job.Seed)
		if err != nil {
			return nil, job.Blame("system", err)
		}
		for _, other := range result.Mechanisms {
			p := stats.RankTest(other.ByRun, rating.ByRun)
			result.Pairs = append(result.Pairs, RatingPair{A: other.Name, B: rating.Name, PValue: p, Significant: p < 1-stats.Confidence})
		}
		result.Mechanisms = append(result.Mechanisms, rating)
	}
	return result, nil
}

// defectKeys are the settings that spoil a built-in system's mechanism.
var defectKeys = []string{"bugs", "mutants"}

func defectsOf(j *setup.Job) ([]string, error) {
	system, err := config.Plain(j.System)
	names := []string{}
	for _, key := range defectKeys {
		listed, _ := system[key].([]any)
		for _, name := range listed {
			names = append(names, fmt.Sprint(name))
		}
	}
	return names, err
}

func (t Trial) rate(ctx context.Context, contender corridor.Contender, seed int64) (Rating, error) {
	rating, meters := Rating{Name: contender.Name}, make([]corridor.Meter, t.Runs)
	for i := range meters {
		if err := context.Cause(ctx); err != nil {
			return rating, err
		}
		if err := contender.Run(env.EpisodeSeed(seed, env.Evaluation, int64(i)), t.Steps, &meters[i]); err != nil {
			return rating, err
		}
		rating.ByRun = append(rating.ByRun, corridor.Rate(t.TimeWeight, meters[i]).Overall)
	}
	rating.Metrics = corridor.Rate(t.TimeWeight, meters...)
	return rating, nil
}
