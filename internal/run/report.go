package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/estimate"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/suite"
)

// reportLock makes a run that ends wait for a report on it that is under way.
const reportLock = ".report.lock"

// finish writes the summary and the report of a run that has stopped.
func (f *folder) finish(summary *Summary) error {
	if err := f.writeSummary(summary); err != nil {
		return err
	}
	return f.writeReport()
}

// Report writes the page of a run or a comparison anew, and returns its path. It starts no system and
// does not disturb work that is still going.
func Report(dir string) (string, error) {
	f := &folder{dir: dir}
	return f.path(report.File), f.writeReport()
}

func (f *folder) writeReport() error {
	var write func() error
	switch {
	case f.has(comparison.PlanFile):
		write = f.reportOnComparison
	case f.has(configFile):
		write = f.reportOnRun
	case f.has(KeptFile) && f.has(suite.RecordDir):
		write = f.reportOnKept
	case f.has(estimate.File):
		write = f.reportOnEstimate
	case f.isSuite():
		write = f.reportOnSuite
	default:
		return Inputf("%s holds neither a run nor a comparison nor a suite", f.dir)
	}
	lock := flock.New(f.path(reportLock))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return write()
}

func (f *folder) reportOnRun() error {
	job, err := f.reportedJob()
	if err != nil {
		return err
	}
	summary, err := f.readSummary(job)
	config, configErr := os.ReadFile(f.path(configFile))
	if err = cmp.Or(err, configErr); err != nil {
		return InputError{err}
	}
	if summary.FineTuned != nil {
		return Inputf("%s holds a fine-tuned policy and no episodes to report on; play it with eval or execute", f.dir)
	}
	run := &report.Run{
		Dir: f.dir, Status: string(summary.Status), Error: summary.Error, Tally: summary.Tally, Seconds: summary.Seconds,
		Exhausted:  summary.Search != nil && summary.Search.Complete,
		Evaluation: !f.has(checkpointDir), Budget: job.Steps, Seed: job.Seed, Tester: cmp.Or(summary.Tester, job.Tester.Kind),
		System: summary.System, SystemVersion: summary.SystemVersion, Version: summary.Version,
		Config: string(config), Outside: job.isOutside(), Execution: summary.Execution,
	}
	for _, p := range summary.Phases {
		run.Phases = append(run.Phases, report.Phase{
			Tally: p.Tally, FirstStep: p.FirstStep, Operation: p.Operation.Steps, NewFailures: p.NewFailures, Fresh: p.Fresh, SystemVersion: p.SystemVersion,
		})
	}
	run.Illustrator, _ = job.System.Options.(drawing.Illustrator)
	if summary.Status == Running {
		run.Spec = f.policySpec()
	}
	err = report.WriteRun(run)
	if errors.As(err, new(*report.DataError)) {
		return InputError{err}
	}
	return err
}

func (f *folder) reportOnComparison() error {
	plan, err := comparison.ReadPlan(f.dir)
	result := &comparison.Result{}
	if err = cmp.Or(err, f.decodeSummary(result)); err != nil {
		return InputError{err}
	}
	unfinished := len(result.Seeds) < plan.Seeds
	if len(result.Seeds) == 0 {
		// Only the seeds that every tester has played make a fair comparison.
		if next := slices.IndexFunc(plan.Tasks(), func(task comparison.Task) bool { return !task.IsDone(f.dir) }); next >= 0 {
			plan.Seeds = int(plan.Tasks()[next].Seed - plan.FirstSeed)
		}
		if result.Metric, result.Better = plan.Metric, plan.Better; plan.Seeds > 0 {
			if result, err = plan.Gather(f.dir); err != nil {
				return InputError{err}
			}
		}
		result.Version = Version
	}
	return report.WriteComparison(f.dir, result, unfinished)
}

// readSummary makes one up for a run that has not yet written its own.
func (f *folder) readSummary(job *Job) (*Summary, error) {
	summary := &Summary{Status: Running, System: job.System.Kind, Version: Version}
	return summary, f.decodeSummary(summary)
}

// decodeSummary leaves summary as it is if the folder has none.
func (f *folder) decodeSummary(summary any) error {
	path := f.path(summaryFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var head struct {
		Version int `json:"format_version"`
	}
	if _ = json.Unmarshal(text, &head); head.Version > 1 {
		return Inputf("%s: has format version %d; use a newer Gauntlet", path, head.Version)
	}
	if err := json.Unmarshal(text, summary); err != nil {
		return Inputf("%s: is damaged: %w", path, err)
	}
	return nil
}

// policySpec finds what the system declared in a run that may have no dataset yet.
func (f *folder) policySpec() *env.Spec {
	file, err := os.ReadFile(f.path(policyFile))
	backend, backendErr := cpu.New(cpu.Options{Threads: 1})
	if cmp.Or(err, backendErr) != nil {
		return nil
	}
	frozen, err := policy.Unmarshal(file, backend)
	if err != nil {
		return nil
	}
	return frozen.Spec()
}
