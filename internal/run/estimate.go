package run

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/estimate"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/policy"
)

// Estimation says how to estimate the probability of failure.
type Estimation struct {
	Overrides []Override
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
	isRun := exists(filepath.Join(source, configFile))
	job, learned, err := e.job(source, isRun)
	if err != nil {
		return nil, "", err
	}
	notes := job.leaveNominal()
	s, err := newSession(ctx, job, watcher)
	defer s.close()
	if err != nil {
		return nil, "", err
	}
	options := estimate.Options{Config: job.Estimate, Seed: job.Seed, Played: e.Progress, Lost: func(cause string) { watcher.Warn("an episode was lost: " + cause) }}
	if learned != "" {
		learner, err := job.learnerFor(s.system, learned)
		if err == nil {
			err = s.relearn(learner, learned, learned)
		}
		if err != nil {
			return nil, "", err
		}
	}
	if options.Starts, err = job.nominalStarts(s.game.Spec()); err != nil {
		return nil, "", err
	}
	if isRun && !e.NoPolicy && job.Estimate.Method == estimate.Importance {
		if options.Lead, err = s.lead(filepath.Join(source, policyFile)); err != nil {
			return nil, "", err
		}
	}
	if result, err = estimate.Run(s.ctx, s.game, options); err != nil {
		return nil, "", job.blameStarts(job.blame("estimate", err))
	}
	result.Notes = append(result.Notes, notes...)
	// A run's report and hit rate speak of the run's own system alone.
	if kept = e.Out; isRun && e.Config == "" && !changesSystem(e.Overrides) {
		summary, err := (&folder{dir: source}).readSummary(job)
		if err != nil {
			return result, "", err
		}
		if kept = cmp.Or(kept, source); summary.Episodes > 0 {
			result.Adversary = &estimate.Adversary{Tester: cmp.Or(summary.Tester, job.Tester.Kind), HitRate: summary.FailureRate}
		}
	}
	return result, kept, e.keep(result, kept)
}

func changesSystem(overrides []Override) bool {
	for _, o := range overrides {
		if within(o.Key, []string{"system", startKey}) && o.Key != "system.lanes" {
			return true
		}
	}
	return false
}

// job also returns the file of what the system has learned, if any.
func (e Estimation) job(source string, isRun bool) (job *Job, learned string, err error) {
	applicable := []string{"system", "estimate", "start.by", "start.fix", "start.ranges", "start.among", "start.whole", "objective.margin", "seed"}
	if isRun {
		applicable = append(applicable, "kernel", "threads", "backend", "device")
	}
	if err := cmp.Or(refuseInapplicable("estimate", e.Overrides, applicable), refuseUsed(e.Out)); err != nil {
		return nil, "", err
	}
	switch {
	case !isRun && (e.Config != "" || e.NoPolicy):
		return nil, "", Inputf("--config and --no-policy apply to a run folder, and %s is none", source)
	case isRun && e.Config == "":
		job, learned, err = loadLatest(source, e.Overrides)
	default:
		job, err = Load(cmp.Or(e.Config, source), e.Overrides...)
	}
	if err == nil && job.Estimate.Method == estimate.MonteCarlo {
		for _, o := range e.Overrides {
			if within(o.Key, []string{"estimate.rounds", "estimate.round_episodes", "objective.margin"}) {
				return nil, "", Inputf("%s: %q would have no effect, since %s adapts nothing", o.Flag, o.Key, estimate.MonteCarlo)
			}
		}
	}
	return job, learned, err
}

// leaveNominal takes out what binds or aims a tester, which the field knows nothing of, and says so.
func (j *Job) leaveNominal() (notes []string) {
	if j.Objective.Budget != nil {
		notes = append(notes, "objective.budget was left out: it binds the tester, not the field.")
	}
	if j.Randomize.Active() {
		notes = append(notes, "randomize was left out: it lies between the tester and the system, not in the field.")
	}
	margin := j.Objective.Margin
	j.Objective, j.Randomize, j.TimeLimit, j.Phases, j.stages = Objective{}, env.Randomization{}, 0, nil, nil
	j.Objective.Margin = margin
	return notes
}

// nominalStarts keeps what the start section fixes, narrows or lists. The system draws
// the fields that would be the tester's.
func (j *Job) nominalStarts(spec *env.Spec) (*policy.Starts, error) {
	starts, err := j.starts(spec)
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

func (s *session) lead(path string) (policy.Policy, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, Inputf("%w; pass --no-policy to do without", err)
	}
	lead, err := policy.Unmarshal(file, s.compute)
	if err == nil {
		err = lead.Spec().WithoutBudget().Fits(s.game.Spec())
	}
	if err != nil {
		return nil, Inputf("%s: cannot lead on this system: %w; pass --no-policy to do without", path, err)
	}
	return lead, nil
}

func (e Estimation) keep(result *estimate.Result, dir string) error {
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil || dir == "" {
		return err
	}
	write := func(f *folder) error { return atomicfile.WriteBytes(f.path(estimate.File), append(text, '\n')) }
	f := &folder{dir: dir}
	if e.Out == "" {
		err = write(f)
	} else if f, err = claimFolder(dir, write); err == nil {
		defer f.release()
	}
	if err != nil {
		return err
	}
	return f.writeReport()
}

func (f *folder) reportOnEstimate() error {
	result, err := estimate.Read(f.path(estimate.File))
	if err != nil {
		return InputError{err}
	}
	return report.WriteEstimate(f.dir, result)
}
