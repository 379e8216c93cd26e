package models

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

// maxSetsExtent bounds the sets among which critical ones are sought: all those of 30 faults.
const maxSetsExtent = 9.04

// CriticalSets lists the smallest sets of faults that leave a system unsolvable.
type CriticalSets struct {
	Faults int `json:"faults"`
	Count  int `json:"count"`
	// MaxSize is the size up to which sets were sought. BySize counts them from size 1.
	MaxSize int        `json:"max_size"`
	BySize  []int      `json:"by_size"`
	Sets    [][]string `json:"sets"`
	// Doubtful sets hold a fault and one that it subsumes, so more than faults made them critical.
	Doubtful int `json:"doubtful"`
	// Exact is false if there are any, or if guards or early endings may have hidden some sets.
	Exact  bool           `json:"exact"`
	Steps  int64          `json:"steps"`
	Search agent.Searched `json:"search"`
}

// FindCriticalSets searches the job's system for those of up to maxSize faults, or all if that is 0.
func FindCriticalSets(ctx context.Context, job *setup.Job, maxSize int, maxSteps int64, watcher run.Watcher) (*CriticalSets, error) {
	job, err := forCriticalSets(job, maxSteps)
	if err != nil {
		return nil, err
	}
	s, err := run.NewSession(ctx, job, watcher)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	spec := s.Bare.Spec()
	faults := len(spec.Faults)
	maxSize = min(cmp.Or(maxSize, faults), faults)
	if faults == 0 {
		return nil, input.Errorf("the system %s declares no faults, so it has no critical sets", spec.Name)
	}
	if extent := agent.SetsExtent(faults, maxSize); extent > maxSetsExtent {
		return nil, input.Errorf("%d faults make %s sets of up to %d, and the limit is %s; bound their size, as with --max-size %d",
			faults, run.DescribeExtent(extent), maxSize, run.DescribeExtent(maxSetsExtent), affordableSize(faults, maxSteps))
	}
	options := agent.DefaultBoundaryConfig()
	options.Depth, options.Dwell = maxSize, new(0)
	search, err := agent.NewBoundary(options, agent.Setup{Spec: spec, Lanes: 1, Seed: job.Seed})
	if err != nil {
		return nil, err
	}
	s.Loop = train.NewLoop(s.Bare, search, train.Options{Seed: job.Seed, Steps: maxSteps, Lost: s.Options.Lost})
	if err := s.Play(func(bool) error { return nil }); err != nil {
		return nil, err
	}
	sets, complete := search.CriticalSets()
	if len(sets) == agent.MaxCriticalSets {
		return nil, input.Errorf("there are more critical sets than the limit of %d; bound their size, as with --max-size %d", len(sets), len(sets[len(sets)-1])-1)
	}
	if !search.Complete() {
		return nil, input.Errorf("the limit of %d steps was reached; raise --max-steps, or bound the sets' size, as with --max-size %d", maxSteps, max(complete, 1))
	}
	found := &CriticalSets{Faults: faults, MaxSize: maxSize, BySize: []int{}, Sets: [][]string{}, Steps: s.Loop.Tally().Steps, Search: search.Searched()}
	for _, set := range sets {
		found.add(spec, set)
	}
	found.Exact = found.Doubtful == 0 && found.Search.DeadEnds+found.Search.Waits == 0
	return found, nil
}

// add takes a set that is no smaller than those before.
func (c *CriticalSets) add(spec *env.Spec, set []int) {
	var names, subsumed []string
	for _, fault := range set {
		names, subsumed = append(names, spec.Faults[fault].Action), append(subsumed, spec.Faults[fault].Subsumes...)
	}
	c.Count, c.Sets, c.BySize = c.Count+1, append(c.Sets, names), append(c.BySize, make([]int, len(set)-len(c.BySize))...)
	c.BySize[len(set)-1]++
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(subsumed, name) }) {
		c.Doubtful++
	}
}

// forCriticalSets returns the job with one lane, no objective and a sound mechanism: a
// failure that ends an episode would hide the sets beyond it.
func forCriticalSets(j *setup.Job, steps int64) (*setup.Job, error) {
	if err := j.RefuseStarts("model critical-sets"); err != nil {
		return nil, err
	}
	system, err := config.Plain(j.System)
	var mends []config.Assignment
	for _, key := range defectKeys {
		if _, has := system[key]; has {
			mend, flagErr := config.Flag("critical-sets", "system."+key, "[]")
			mends, err = append(mends, mend), cmp.Or(err, flagErr)
		}
	}
	job, withErr := j.With(mends)
	if err := cmp.Or(err, withErr); err != nil {
		return nil, err
	}
	if system, wears := job.System.Options.(catalog.Wearing); wears {
		system.StopWear()
	}
	job.System.Lanes, job.Steps, job.Objective = 1, steps, setup.Objective{}
	return job, nil
}

// affordableSize is the largest size, from 1, whose sets should all fit within steps.
func affordableSize(faults int, steps int64) int {
	const stepsPerSet = 4
	size := 1
	for size < faults && agent.SetsExtent(faults, size+1) <= min(math.Log10(float64(steps)/stepsPerSet), maxSetsExtent) {
		size++
	}
	return size
}
