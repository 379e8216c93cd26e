package train

import (
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// observe takes in the step that lane i has just made.
func (l *Loop) observe(i int) error {
	if l.Lanes[i].Direction.Abandon {
		return l.abandon(i)
	}
	l.States[i], l.next[i] = l.next[i], l.States[i]
	lane, to, tally := &l.Lanes[i], &l.States[i], &l.Counts
	lane.Directed, lane.Chosen, to.Elapsed = false, false, len(lane.Episode.Steps)+1
	l.taken = agent.Step{Lane: i, From: &l.next[i], To: to, Action: l.Actions[i], New: l.taken.New[:0]}
	if to.End != env.Lost {
		reward := l.spec.Reward(to)
		tally.Steps, tally.Reward = tally.Steps+1, tally.Reward+reward
		lane.Episode.add(tally.Steps, l.Actions[i], reward, to)
		l.cover(to.Labels)
		// A sample of the steps costs next to nothing.
		if steps := tally.Steps; steps&(steps-1) == 0 || steps%101 == 0 {
			l.extent.Add(to)
		}
		for _, failure := range to.Failures {
			if err := l.found(&lane.Episode, failure); err != nil {
				return err
			}
		}
		if l.Turns != nil {
			l.Turns.Observe(&l.taken)
		}
	}
	if starter := l.options.Starter; starter != nil {
		starter.Observe(&l.taken)
	}
	if err := l.agent.Observe(&l.taken); err != nil {
		return fmt.Errorf("at step %d, %w", tally.Steps, err)
	}
	if err := l.endIfOver(lane, to); err != nil || to.End == env.Lost {
		return err
	}
	return l.recordMetrics()
}

func (l *Loop) cover(labels []int) {
	for _, label := range labels {
		if label >= len(l.Covered) {
			l.Covered = append(l.Covered, make([]bool, len(l.spec.Labels)-len(l.Covered))...)
		}
		l.Covered[label] = true
	}
}

func (l *Loop) recordMetrics() error {
	if !l.metricsDue() {
		return nil
	}
	progress := l.agent.Progress()
	metrics := l.Interval.metrics(l.Counts, progress)
	l.Interval = interval{Since: progress}
	return l.options.Recorder.Metrics(metrics)
}

func (l *Loop) metricsDue() bool {
	return l.options.Recorder != nil && l.options.MetricsEvery > 0 && l.Counts.Steps%l.options.MetricsEvery == 0
}

func (l *Loop) endIfOver(lane *lane, state *env.State) error {
	if state.End == env.Running {
		return nil
	}
	episode := &lane.Episode
	lane.Playing, lane.Directed, lane.Chosen, lane.Direction = false, false, false, agent.Direction{}
	episode.End, episode.Cause = state.End, state.Cause
	if state.End == env.Lost {
		l.Counts.LostEpisodes++
		if l.options.Lost != nil {
			l.options.Lost(episode)
		}
	} else {
		l.Interval.Episodes++
		for _, step := range episode.Own() {
			l.Interval.Reward += step.Reward
		}
	}
	if l.options.Recorder == nil {
		return nil
	}
	return l.options.Recorder.Episode(episode)
}

// RecordRest gives the recorder the episodes still running and a last point of
// metrics. Call it after the final checkpoint: a resumed run records them anew.
func (l *Loop) RecordRest() error {
	var errs []error
	for i := range l.Lanes {
		if l.Lanes[i].Playing {
			errs = append(errs, l.options.Recorder.Episode(&l.Lanes[i].Episode))
		}
	}
	if !l.metricsDue() {
		errs = append(errs, l.options.Recorder.Metrics(l.Interval.metrics(l.Tally(), l.agent.Progress())))
	}
	return errors.Join(errs...)
}
