package run

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/serve"
)

// Serving says how to offer a game.
type Serving struct {
	Config    string
	Overrides []Override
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
	s, err := newSession(ctx, job, watcher)
	defer s.close()
	if err != nil {
		return nil, err
	}
	if overridden(serving.Overrides, "steps") {
		s.options.Steps = job.Steps
	}
	if !job.Start.IsDefault() {
		starts, err := job.starts(s.game.Spec())
		if err != nil {
			return nil, err
		}
		s.options.Starter = agent.NewStarter(starts)
	}
	if serving.Out != "" {
		if err := s.record(serving.Out); err != nil {
			return nil, err
		}
	}
	server := serve.New(s.game, s.options, job.Start.By == agent.ByTester)
	s.loop = server.Loop
	err = server.Serve(s.ctx, serving.Requests, serving.Replies, func() error {
		if s.options.Steps > 0 {
			watcher.Progress(s.loop.Tally(), s.done())
		}
		return s.board.flush()
	})
	if errors.Is(err, serve.ErrLongLine) {
		err = InputError{err}
	}
	if s.folder != nil {
		err = cmp.Or(err, s.recordRest())
	}
	summary := s.summary(s.conclude(err))
	if summary.Tester = report.OutsideTester; s.folder != nil {
		err = cmp.Or(err, s.folder.finish(summary))
	}
	return summary, err
}

// record keeps what follows in a new folder.
func (s *session) record(dir string) error {
	if err := s.keepIn(dir); err != nil {
		return err
	}
	if err := s.create(dir); err != nil {
		return err
	}
	return s.prepare(0)
}

func (v Serving) job() (*Job, error) {
	idle := []string{"tester", "warm_start", "phases", "time_limit", "stop_at_failure", "tolerance", "checkpoint", "compare", "kernel", "threads", "backend", "device"}
	if v.Out == "" {
		idle = append(idle, "keep", "metrics_every", "tensorboard")
	}
	for _, o := range v.Overrides {
		if within(o.Key, idle) {
			return nil, Inputf("%s: %q does not apply to serve", o.Flag, o.Key)
		}
	}
	if err := refuseUsed(v.Out); err != nil {
		return nil, err
	}
	// The config's tester does not play, so it has no say in which parts of the objective count.
	job, err := Load(v.Config, append([]Override{{Flag: "serve", Key: "tester", Value: "{kind: auto}"}}, v.Overrides...)...)
	if err != nil {
		return nil, err
	}
	if catalog.ReadsInput(job.System.Options) {
		return nil, Inputf("serve reads its requests from standard input, so system.manual cannot read answers there")
	}
	// The limits and phases in a config are those of training.
	job.TimeLimit, job.Phases, job.stages, job.Computing = 0, nil, nil, onCPU
	return job, nil
}
