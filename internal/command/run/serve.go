package run

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/serve"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// Serving says how to offer a game.
type Serving struct {
	Config    string
	Overrides []setup.Override
	// Out, if set, is a new folder for the cases and datasets.
	Out      string
	Requests io.Reader
	Replies  io.Writer
}

// Serve lets another program play a config's game, until that closes it.
func Serve(ctx context.Context, serving Serving, watcher Watcher) (*Summary, error) {
	job, err := serving.job()
	if err != nil {
		return nil, err
	}
	s, err := NewSession(ctx, job, watcher)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if setup.Overridden(serving.Overrides, "steps") {
		s.Options.Steps = job.Steps
	}
	if !job.Start.IsDefault() {
		starts, err := job.AllowedStarts(s.Game.Spec())
		if err != nil {
			return nil, err
		}
		s.Options.Starter = agent.NewStarter(starts)
	}
	if serving.Out != "" {
		if err := s.record(serving.Out); err != nil {
			return nil, err
		}
	}
	server := serve.New(s.Game, s.Options, job.Start.By == agent.ByTester)
	s.Loop = server.Loop
	err = server.Serve(s.Ctx, serving.Requests, serving.Replies, func() error {
		if s.Options.Steps > 0 {
			watcher.Progress(s.Loop.Tally(), s.Share())
		}
		return s.board.flush()
	})
	if errors.Is(err, serve.ErrLongLine) {
		err = input.Blame(err)
	}
	if s.Folder != nil {
		err = cmp.Or(err, s.RecordRest())
	}
	summary := s.Summarize(s.Conclude(err))
	if summary.Tester = report.OutsideTester; s.Folder != nil {
		err = cmp.Or(err, Finish(s.Folder, summary))
	}
	return summary, err
}

func (v Serving) job() (*setup.Job, error) {
	idle := []string{"tester", "warm_start", "phases", "time_limit", "stop_at_failure", "tolerance", "checkpoint", "compare", "kernel", "threads", "backend", "device"}
	if v.Out == "" {
		idle = append(idle, "keep", "metrics_every", "tensorboard")
	}
	for _, o := range v.Overrides {
		if setup.Within(o.Key, idle) {
			return nil, input.Errorf("%s: %q does not apply to serve", o.Flag, o.Key)
		}
	}
	if err := folder.RefuseUsed(v.Out); err != nil {
		return nil, err
	}
	// The config's tester does not play, so it has no say in which parts of the objective count.
	job, err := setup.Load(v.Config, append([]setup.Override{{Flag: "serve", Key: "tester", Value: "{kind: auto}"}}, v.Overrides...)...)
	if err != nil {
		return nil, err
	}
	if catalog.ReadsInput(job.System.Options) {
		return nil, input.Errorf("serve reads its requests from standard input, so system.manual cannot read answers there")
	}
	// The limits and phases in a config are those of training.
	job.TimeLimit, job.Computing, job.NeedsNoFailures = 0, setup.OnCPU, true
	job.DropPhases()
	return job, nil
}
