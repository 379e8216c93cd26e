package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	safetyKey = "safety"
	// randomTester plays in place of a run's policy, as a baseline.
	randomTester = "random"
)

// Site is the config of a physical system.
type Site struct {
	System struct {
		config.Choice `yaml:",inline"`
		Signature     map[string]float64 `yaml:"signature" above:"0" help:"tell failures apart by these fields, in bins of these widths, as in {x: 0.5}"`
	} `yaml:"system" help:"the link to the system; 'gauntlet list' shows the kinds"`
	Safety robot.Safety `yaml:"safety" help:"what the guard allows"`

	Requirements []requirement.Requirement `yaml:"requirements" help:"by default those of the run or the cases that play"`

	LearnedOracles []acceptor.Config `yaml:"learned_oracles" help:"by default those of the run or the cases that play"`

	Tester    string            `yaml:"tester" oneof:"frozen random" help:"frozen for the run's policy or the suite's actions; random as a baseline for a policy"`
	Objective Objective         `yaml:"objective" help:"by default that of the run whose policy plays"`
	Start     agent.StartConfig `yaml:"start" help:"how a policy's episodes begin; by default as it has learned"`
	Steps     int64             `yaml:"steps" min:"0" help:"the most steps to take; 0 for no limit"`
	Seed      int64             `yaml:"seed" min:"0" help:"decides the seeds that a policy's episodes are reset with"`
	TimeLimit time.Duration     `yaml:"time_limit" min:"0" help:"stop after this long, such as 90s or 2h; 0 for no limit"`

	document *config.Document
}

// isSite reports whether a config has a guard, or a link that is no system as well.
func isSite(document *config.Document) bool {
	named := func(k config.Kind) bool { return strings.EqualFold(k.Name, document.Kind("system")) }
	return document.Has(safetyKey) || slices.ContainsFunc(catalog.LinkKinds()["system"], named) && !slices.ContainsFunc(catalog.Kinds()["system"], named)
}

// IsSite reports whether a file is the config of a physical system.
func IsSite(name string) bool {
	document, err := find(name)
	return err == nil && isSite(document)
}

// refuseSite keeps every command but execute away from a physical system.
func refuseSite(document *config.Document) error {
	if !isSite(document) {
		return nil
	}
	key := "system.kind"
	if document.Has(safetyKey) {
		key = safetyKey
	}
	return document.Locate(setting.Errorf(key, "this is the config of a physical system, which only 'gauntlet execute --on' may move"))
}

// LoadSite reads the config of a physical system.
func LoadSite(name string, overrides ...Override) (*Site, error) {
	document, err := find(name)
	for i := 0; i < len(overrides) && err == nil; i++ {
		err = document.SetFlag(overrides[i].Flag, overrides[i].Key, overrides[i].Value)
	}
	if err != nil {
		return nil, err
	}
	site := &Site{Safety: robot.DefaultSafety(), Tester: "frozen", Start: agent.DefaultStartConfig(), Seed: 1, document: document}
	if err := document.Decode(site, catalog.LinkKinds()); err != nil {
		return nil, err
	}
	return site, document.Locate(requirement.Check(site.Requirements))
}

// job has the site's settings where a session looks for them. It can start no system.
func (s *Site) job() *Job {
	job := &Job{Config: defaultConfig(), document: s.document, physical: true}
	job.System.Kind, job.System.Signature, job.Tester.Kind = s.System.Kind, s.System.Signature, s.Tester
	job.Requirements, job.LearnedOracles = s.Requirements, s.LearnedOracles
	job.Objective, job.Steps, job.Seed, job.TimeLimit = s.Objective, s.Steps, s.Seed, s.TimeLimit
	job.Start = s.Start
	// Real steps are too dear to drop, and a network of a policy's size is quickest on one thread.
	job.Keep.StepsMegabytes, job.MetricsEvery, job.Threads = 1e9, 10, 1
	return job
}

// connect returns an unarmed guard, which the caller must close.
func (s *Site) connect(ctx context.Context) (*robot.Guard, error) {
	link, err := catalog.OpenLink(ctx, s.System.Choice)
	if err != nil {
		return nil, s.document.Locate(setting.Under("system", err))
	}
	guard, err := robot.NewGuard(ctx, link, s.Safety)
	if err != nil {
		_ = link.Close()
	}
	return guard, s.blameSafety(err)
}

func (s *Site) blameSafety(err error) error { return s.document.Locate(setting.Under(safetyKey, err)) }

// Looked is what can be learned of a physical system without moving it.
type Looked struct {
	OK            bool   `json:"ok"`
	System        string `json:"system"`
	SystemVersion string `json:"system_version"`
	// Observation is nil if the system reports only when it is moved.
	Observation map[string]float64 `json:"observation"`
	// Described has the observation in the system's order.
	Described string `json:"-"`
}

func newLooked(spec *env.Spec, state *env.State) *Looked {
	looked := &Looked{OK: true, System: spec.Name, SystemVersion: spec.Version}
	if state != nil {
		looked.Observation, looked.Described = map[string]float64{}, env.DescribeValues(spec.Observation, state.Observation)
		for i, field := range spec.Observation {
			looked.Observation[field.Name] = state.Observation[i]
		}
	}
	return looked
}

// CheckSite validates a config, greets its system and observes it.
func CheckSite(ctx context.Context, site *Site) (*Looked, error) {
	guard, err := site.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer guard.Close()
	s, err := newLaneSession(ctx, site.job(), guard.Spec(), guard, nil)
	defer s.close()
	if err != nil {
		return nil, err
	}
	if _, err := s.starts(guard.Spec()); err != nil {
		return nil, err
	}
	state, err := guard.Look()
	if err != nil {
		return nil, site.blameSafety(err)
	}
	return newLooked(guard.Spec(), state), nil
}

// newLaneSession is [newSession] for a system that is already there.
func newLaneSession(ctx context.Context, job *Job, spec *env.Spec, lane env.Lane, watcher Watcher) (s *session, err error) {
	s = &session{Job: job, watcher: watcher, ctx: ctx, began: time.Now(), system: env.Batch(spec, lane)}
	s.options.Seed, s.options.Purpose = job.Seed, env.Evaluation
	if s.compute, err = job.backend(); err != nil {
		return s, err
	}
	s.closers = append(s.closers, func() { release(s.compute) })
	if s.game, err = job.onTerms(s.system); err != nil {
		return s, err
	}
	s.options.Objective, err = job.Objective.Objective(s.game.Spec())
	return s, job.blame("objective", err)
}
