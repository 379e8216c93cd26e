package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/estimate"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/policy"
)

// Estimation says how to estimate the probability of failure.
type Estimation struct {
	Overrides []setup.Override
	// Config, if set, names the system and the disturbances, in place of a run's.
	Config   string
	NoPolicy bool
	// Out, if set, is a new folder for the result and its report.
	Out      string
	Progress func(steps int64, done float64)
}

// Estimate says how likely the system of a config or a run is to fail in nominal
// surroundings. It also returns the folder that keeps the result, if any.
func Estimate(ctx context.Context, source string, e Estimation, watcher Watcher) (result *estimate.Result, kept string, err error) {
	isRun := folder.Exists(filepath.Join(source, folder.ConfigFile))
	job, learned, err := e.job(source, isRun)
	if err != nil {
		return nil, "", err
	}
	notes := leaveNominal(job)
	s, err := NewSession(ctx, job, watcher)
	if err != nil {
		return nil, "", err
	}
	defer s.Close()
	options := estimate.Options{Config: job.Estimate, Seed: job.Seed, Played: e.Progress, Lost: func(cause string) { watcher.Warn("an episode was lost: " + cause) }}
	if err := s.recall(learned); err != nil {
		return nil, "", err
	}
	if options.Starts, err = nominalStarts(job, s.Game.Spec()); err != nil {
		return nil, "", err
	}
	if isRun && !e.NoPolicy && job.Estimate.Method == estimate.Importance {
		if options.Lead, err = s.lead(filepath.Join(source, folder.PolicyFile)); err != nil {
			return nil, "", err
		}
	}
	if result, err = estimate.Run(s.Ctx, s.Game, options); err != nil {
		return nil, "", job.BlameStarts(job.Blame("estimate", err))
	}
	result.Notes = append(result.Notes, notes...)
	// A run's report and hit rate speak of the run's own system alone.
	if kept = e.Out; isRun && e.Config == "" && !changesSystem(e.Overrides) {
		summary, err := ReadSummary(folder.At(source), job)
		if err != nil {
			return result, "", err
		}
		if kept = cmp.Or(kept, source); summary.Episodes > 0 {
			result.Adversary = &estimate.Adversary{Tester: cmp.Or(summary.Tester, job.Tester.Kind), HitRate: summary.FailureRate}
		}
	}
	return result, kept, e.keep(result, kept)
}

func changesSystem(overrides []setup.Override) bool {
	for _, o := range overrides {
		if setup.Within(o.Key, []string{"system", setup.StartKey}) && o.Key != "system.lanes" {
			return true
		}
	}
	return false
}

// job also returns the file of what the system has learned, if any.
func (e Estimation) job(source string, isRun bool) (job *setup.Job, learned string, err error) {
	applicable := []string{"system", "estimate", "start.by", "start.fix", "start.ranges", "start.among", "start.whole", "objective.margin", "seed"}
	if isRun {
		applicable = append(applicable, "kernel", "threads", "backend", "device")
	}
	if err := cmp.Or(setup.RefuseInapplicable("estimate", e.Overrides, applicable), folder.RefuseUsed(e.Out)); err != nil {
		return nil, "", err
	}
	switch {
	case !isRun && (e.Config != "" || e.NoPolicy):
		return nil, "", input.Errorf("--config and --no-policy apply to a run folder, and %s is none", source)
	case isRun && e.Config == "":
		job, learned, err = LoadLatest(source, e.Overrides)
	case isRun:
		job, err = loadInstead(source, e.Config, e.Overrides)
	default:
		job, err = setup.Load(source, e.Overrides...)
	}
	if err == nil && job.Estimate.Method == estimate.MonteCarlo {
		for _, o := range e.Overrides {
			if setup.Within(o.Key, []string{"estimate.rounds", "estimate.round_episodes", "objective.margin"}) {
				return nil, "", input.Errorf("%s: %q would have no effect, since %s adapts nothing", o.Flag, o.Key, estimate.MonteCarlo)
			}
		}
	}
	return job, learned, err
}

// leaveNominal takes out what binds or aims a tester, which the field knows nothing of, and says so.
func leaveNominal(j *setup.Job) (notes []string) {
	if j.Objective.Budget != nil {
		notes = append(notes, "objective.budget was left out: it binds the tester, not the field.")
	}
	if j.Randomize.Active() {
		notes = append(notes, "randomize was left out: it lies between the tester and the system, not in the field.")
	}
	margin := j.Objective.Margin
	j.Objective, j.Randomize, j.TimeLimit = setup.Objective{}, env.Randomization{}, 0
	j.DropPhases()
	j.Objective.Margin = margin
	return notes
}

// nominalStarts keeps what the start section fixes, narrows or lists. The system draws
// the fields that would be the tester's.
func nominalStarts(j *setup.Job, spec *env.Spec) (*policy.Starts, error) {
	starts, err := j.AllowedStarts(spec)
	if starts == nil || j.Start.By != agent.ByTester {
		return starts, err
	}
	starts.Ranges = slices.DeleteFunc(starts.Ranges, func(field env.StartField) bool {
		_, narrowed := j.Start.Ranges[field.Name]
		return !narrowed
	})
	if len(starts.Fixed)+len(starts.Ranges)+len(starts.States) == 0 {
		return nil, nil
	}
	return starts, nil
}

func (s *Session) lead(path string) (policy.Policy, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("%w; pass --no-policy to do without", err)
	}
	lead, err := policy.Unmarshal(file, s.compute)
	if err == nil {
		err = lead.Spec().WithoutBudget().Fits(s.Game.Spec())
	}
	if err != nil {
		return nil, input.Errorf("%s: cannot lead on this system: %w; pass --no-policy to do without", path, err)
	}
	return lead, nil
}

func (e Estimation) keep(result *estimate.Result, dir string) (err error) {
	if dir == "" {
		return nil
	}
	write := func(f *folder.Folder) error { return folder.WriteJSON(f.Path(estimate.File), result) }
	f := folder.At(dir)
	if e.Out == "" {
		err = write(f)
	} else if f, err = folder.Claim(dir, write); err == nil {
		defer f.Release()
	}
	if err != nil {
		return err
	}
	return Report(dir)
}

func reportOnEstimate(f *folder.Folder) error {
	result, err := estimate.Read(f.Path(estimate.File))
	if err != nil {
		return input.Blame(err)
	}
	return report.WriteEstimate(f.Dir, result)
}
