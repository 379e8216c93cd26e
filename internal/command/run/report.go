package run

import (
	"cmp"
	"os"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/policy"
)

// Finish writes the summary and the report of a run that has stopped.
func Finish(f *folder.Folder, summary *Summary) error {
	if err := f.WriteSummary(summary); err != nil {
		return err
	}
	return Report(f.Dir)
}

// Report writes the page of a run, finished or not, or else of an estimate.
func Report(dir string) error {
	f, write := folder.At(dir), reportOnEstimate
	if f.Has(folder.ConfigFile) {
		write = reportOnRun
	}
	return f.WriteReport(func() error { return write(f) })
}

// reportedJob reads the config of a run on a system of either sort, and the text of it that a page may show.
func reportedJob(f *folder.Folder) (job *setup.Job, shown []byte, err error) {
	path := f.Path(folder.ConfigFile)
	if !setup.IsSite(path) {
		if job, err = setup.LoadRun(f.Dir, nil); err != nil {
			return nil, nil, err
		}
		shown, err = job.Shown(path)
		return job, shown, err
	}
	site, err := setup.LoadSite(path)
	if err != nil {
		return nil, nil, err
	}
	shown, err = site.Shown(path)
	return site.Job(), shown, err
}

func reportOnRun(f *folder.Folder) error {
	job, config, err := reportedJob(f)
	if err != nil {
		return err
	}
	summary, err := ReadSummary(f, job)
	if err != nil {
		return input.Blame(err)
	}
	if summary.FineTuned != nil {
		return input.Errorf("%s holds a fine-tuned policy and no episodes to report on; play it with eval or execute", f.Dir)
	}
	run := &report.Run{
		Dir: f.Dir, Status: string(summary.Status), Error: job.Censor(summary.Error), Tally: summary.Tally, Seconds: summary.Seconds,
		Exhausted:  summary.Search != nil && summary.Search.Complete,
		Evaluation: !f.Has(folder.CheckpointDir), Budget: job.Steps, Seed: job.Seed, Tester: cmp.Or(summary.Tester, job.Tester.Kind),
		System: summary.System, SystemVersion: summary.SystemVersion, Version: summary.Version,
		Config: string(config), Outside: job.IsOutside(), Censor: job.Censor, Execution: summary.Execution,
	}
	for _, p := range summary.Phases {
		run.Phases = append(run.Phases, report.Phase{
			Tally: p.Tally, FirstStep: p.FirstStep, Operation: p.Operation.Steps, NewFailures: p.NewFailures, Fresh: p.Fresh, SystemVersion: p.SystemVersion,
		})
	}
	run.Illustrator, _ = job.System.Options.(drawing.Illustrator)
	if summary.Status == Running {
		run.Spec = policySpec(f)
	}
	return report.WriteRun(run)
}

// ReadSummary makes one up for a run that has not yet written its own.
func ReadSummary(f *folder.Folder, job *setup.Job) (*Summary, error) {
	summary := &Summary{Status: Running, System: job.System.Kind, Version: version.Number}
	return summary, f.ReadSummary(summary)
}

// policySpec finds what the system declared in a run that may have no dataset yet.
func policySpec(f *folder.Folder) *env.Spec {
	file, err := os.ReadFile(f.Path(folder.PolicyFile))
	backend, backendErr := setup.SingleThreaded()
	if cmp.Or(err, backendErr) != nil {
		return nil
	}
	frozen, err := policy.Unmarshal(file, backend)
	if err != nil {
		return nil
	}
	return frozen.Spec()
}
