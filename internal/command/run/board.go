package run

import (
	"cmp"

	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/tensorboard"
	"github.com/gauntlet/gauntlet/train"
)

const boardDir = "tensorboard"

// board is a recorder that also shows the metrics to TensorBoard, once it is open.
type board struct {
	train.Recorder
	events *tensorboard.Writer
}

// openBoard makes the event files agree with metrics/, which a checkpoint at the given step
// vouches for: it drops later points, and adds those that a kill or an older release left out.
func (s *Session) openBoard(step int64) (err error) {
	if !s.TensorBoard {
		return nil
	}
	if s.board.events, err = tensorboard.Open(s.Folder.Path(boardDir), step); err != nil {
		return err
	}
	s.OnClose(func() { _ = s.board.events.Close() })
	// A damaged part is for the report to name; it need not stop the run.
	_ = dataset.ScanMetrics(s.Folder.Dir, s.board.show)
	return s.board.flush()
}

// Metrics implements [train.Recorder].
func (b *board) Metrics(m train.Metrics) error { return cmp.Or(b.Recorder.Metrics(m), b.show(m)) }

func (b *board) show(m train.Metrics) error {
	if b.events == nil {
		return nil
	}
	return b.events.Add(m.Steps, []tensorboard.Scalar{
		{Tag: "found/failures", Value: float64(m.Failures)},
		{Tag: "found/distinct_failures", Value: float64(m.DistinctFailures)},
		{Tag: "found/risk", Value: m.Risk},
		{Tag: "found/distinct_risk", Value: m.DistinctRisk},
		{Tag: "play/episodes", Value: float64(m.Episodes)},
		{Tag: "play/episode_reward", Value: m.EpisodeReward},
		{Tag: "tester/epsilon", Value: m.Epsilon},
		{Tag: "tester/updates", Value: float64(m.Updates)},
		{Tag: "tester/loss", Value: m.Loss},
	}...)
}

func (b *board) flush() error {
	if b.events == nil {
		return nil
	}
	return b.events.Flush()
}
