package setup

import (
	"slices"
	"strings"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	// SafetyKey is the guard's section.
	SafetyKey = "safety"
	// RandomTester plays in place of a run's policy, as a baseline.
	RandomTester = "random"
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

	origin
}

// isSite reports whether a config has a guard, or a link that is no system as well.
func isSite(document *config.Document) bool {
	named := func(k config.Kind) bool { return strings.EqualFold(k.Name, document.Kind("system")) }
	return document.Has(SafetyKey) || slices.ContainsFunc(catalog.LinkKinds()["system"], named) && !slices.ContainsFunc(catalog.Kinds()["system"], named)
}

// IsSite reports whether a file is the config of a physical system.
func IsSite(name string) bool {
	document, err := Find(name)
	return err == nil && isSite(document)
}

// refuseSite keeps every command but execute away from a physical system.
func refuseSite(document *config.Document) error {
	if !isSite(document) {
		return nil
	}
	key := "system.kind"
	if document.Has(SafetyKey) {
		key = SafetyKey
	}
	return document.Locate(setting.Errorf(key, "this is the config of a physical system, which only 'gauntlet execute --on' may move"))
}

// LoadSite reads the config of a physical system.
func LoadSite(name string, overrides ...Override) (*Site, error) {
	document, err := Find(name)
	if err != nil {
		return nil, err
	}
	// The file itself must keep the other commands away, so no flag can make up for it.
	marked := isSite(document)
	if err := Apply(document, overrides); err != nil {
		return nil, err
	}
	site := &Site{Safety: robot.DefaultSafety(), Tester: "frozen", Start: agent.DefaultStartConfig(), Seed: 1, origin: origin{document}}
	if err := document.Decode(site, catalog.LinkKinds()); err != nil {
		return nil, err
	}
	if !marked {
		return nil, site.Errorf("system", "other commands would take this for a simulator, and move it unguarded; add a %s section to the file, at least '%[1]s: {}'", SafetyKey)
	}
	if err := site.refuseCommand(site.System.Options); err != nil && !keptAlready(name, site.System.Options, overrides) {
		return nil, err
	}
	if folder.IsRunConfig(name) && !Overridden(overrides, requirement.Key) {
		return site, document.Locate(requirement.CheckStored(site.Requirements))
	}
	return site, document.Locate(requirement.Check(site.Requirements))
}

// Job has the site's settings where a session looks for them. It can start no system.
func (s *Site) Job() *Job {
	job := &Job{Config: defaultConfig(), origin: s.origin, link: s.System.Options}
	job.System.Kind, job.System.Signature, job.Tester.Kind = s.System.Kind, s.System.Signature, s.Tester
	job.Requirements, job.LearnedOracles = s.Requirements, s.LearnedOracles
	job.Objective, job.Steps, job.Seed, job.TimeLimit = s.Objective, s.Steps, s.Seed, s.TimeLimit
	job.Start = s.Start
	// Real steps are too dear to drop, and a network of a policy's size is quickest on one thread.
	job.Keep.StepsMegabytes, job.MetricsEvery, job.Threads = 1e9, 10, 1
	return job
}
