package selftest

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

const widePreset = "vacuum-wide"

// Pace is how many system steps a second the wide preset trains at, once under way.
type Pace struct {
	CPU      float64 `json:"cpu_steps_per_second"`
	Libtorch float64 `json:"libtorch_steps_per_second"`
}

func set(key, value string) setup.Override {
	return setup.Override{Flag: "selftest", Key: key, Value: value}
}

func paceBoth(ctx context.Context, libtorch setup.Computing, s scale) (pace *Pace, err error) {
	pace = &Pace{}
	if pace.CPU, err = paceOn(ctx, setup.Computing{Backend: "cpu", Device: "cpu", Threads: libtorch.Threads}, s); err != nil {
		return nil, err
	}
	pace.Libtorch, err = paceOn(ctx, libtorch, s)
	return pace, err
}

var errTimed = errors.New("the run has been timed")

// paceOn makes a real run, datasets and cases included, that starts as the preset goes on:
// learning, and done with exploring.
func paceOn(ctx context.Context, computing setup.Computing, s scale) (float64, error) {
	job, err := setup.Load(widePreset, append([]setup.Override{
		set("backend", computing.Backend), set("device", computing.Device), set("threads", strconv.Itoa(computing.Threads)),
		set("tester.warmup", "0"), set("tester.exploration.steps", "0"), set("steps", "1000000000"), set("checkpoint.every", "0"),
	}, s.preset...)...)
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "gauntlet-selftest-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The second round makes the first updates.
	watcher := &pacer{warm: 2 * int64(job.System.Lanes), least: s.presetTime, stop: stop}
	if _, err := run.Train(ctx, job, dir, watcher); !errors.Is(err, errTimed) {
		return 0, err
	}
	return watcher.rate, nil
}

// pacer times a run from its first report after warm steps, and stops it after least.
type pacer struct {
	warm  int64
	least time.Duration
	stop  context.CancelCauseFunc

	began time.Time
	first int64
	rate  float64
}

func (p *pacer) Progress(tally train.Tally, _ float64) {
	switch elapsed := time.Since(p.began); {
	case tally.Steps < p.warm:
	case p.began.IsZero():
		p.began, p.first = time.Now(), tally.Steps
	case elapsed >= p.least:
		p.rate = float64(tally.Steps-p.first) / elapsed.Seconds()
		p.stop(errTimed)
	}
}

func (p *pacer) Warn(string) {}
