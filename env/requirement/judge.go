package requirement

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/stl"
)

// judge follows one lane's episodes.
type judge struct {
	own, spec *env.Spec
	margin    int
	rules     []rule
	monitors  []*stl.Monitor
	// reported marks the violations that this episode has had.
	reported []bool
	step     int64
	// ceilings are this episode's, and 0 until it has one.
	ceilings []float64
	scratch  []stl.Range
	// bounded marks the requirements that any episode has put to the test, and finished means that one has ended.
	bounded  []bool
	finished bool
	// sample is the step's number, its observation and its measurements.
	sample []float64
}

func newJudge(own, spec *env.Spec, rules []rule) *judge {
	j := &judge{own: own, spec: spec, margin: own.MarginIndex(), rules: rules, reported: make([]bool, len(rules)), bounded: make([]bool, len(rules))}
	j.ceilings = make([]float64, len(rules))
	for _, r := range rules {
		j.scratch = slices.Grow(j.scratch, len(r.ranges))
		width := len(own.Observation) + len(own.Measurements)
		if r.sampled {
			width = len(own.Signals)
		}
		j.monitors = append(j.monitors, r.formula.NewMonitor(width, r.columns))
	}
	return j
}

// hide leaves a state only the system's measurements, for the system to fill.
func (j *judge) hide(state *env.State) {
	state.Measurements = slices.Grow(state.Measurements[:0], len(j.spec.Measurements))[:len(j.own.Measurements)]
}

// blank gives a state that means nothing its full size again.
func (j *judge) blank(state *env.State) {
	j.hide(state)
	state.Measurements = state.Measurements[:len(j.spec.Measurements)]
}

func (j *judge) begin() {
	j.step = 0
	clear(j.reported)
	clear(j.ceilings)
	for _, monitor := range j.monitors {
		monitor.Reset()
	}
}

// review adds the robustness and any new violation to what the system reported.
func (j *judge) review(state *env.State) error {
	if state.End == env.Lost {
		j.blank(state)
		return nil
	}
	if len(state.Observation) != len(j.own.Observation) || len(state.Measurements) != len(j.own.Measurements) {
		return state.Check(j.own)
	}
	j.sample = append(append(append(j.sample[:0], float64(j.step)), state.Observation...), state.Measurements...)
	// An episode that the harness cut short has not shown what never happens.
	ended, least := state.End != env.Running && state.Cause == "", env.MaxValue
	if j.margin >= 0 {
		least = state.Measurements[j.margin]
	} else if len(state.Failures) > 0 {
		least = 0
	}
	for i := range j.rules {
		r, samples := &j.rules[i], j.sample
		if r.sampled {
			samples = state.Signals
		}
		if err := j.monitors[i].Add(samples, ended && state.End == env.Terminated); err != nil {
			return env.Breach{Cause: fmt.Errorf("among the signals, %w", err)}
		}
		if ended {
			j.monitors[i].Truncate()
		}
		robustness := j.monitors[i].Robustness()
		// No episode may fail at its reset, so the first step reports such a violation.
		if robustness <= 0 && !j.reported[i] && j.step > 0 {
			j.reported[i] = true
			state.Fail(len(j.own.Failures)+i, "")
		}
		if j.bounded[i] = j.bounded[i] || robustness <= env.MaxValue; math.Abs(robustness) > env.MaxValue {
			robustness = math.Copysign(j.ceiling(i, samples), robustness)
		}
		state.Measurements, least = append(state.Measurements, robustness), min(least, robustness)
	}
	if j.spec.Margin == LeastMargin {
		state.Measurements = append(state.Measurements, least)
	}
	j.step, j.finished = j.step+1, j.finished || ended
	return nil
}

func (j *judge) ceiling(i int, samples []float64) float64 {
	ceiling := cmp.Or(j.rules[i].ceiling, j.ceilings[i])
	if ceiling == 0 {
		if ceiling = j.rules[i].ceilingFrom(samples, j.scratch); len(samples) > 0 {
			j.ceilings[i] = ceiling
		}
	}
	return ceiling
}

func (j *judge) snapshot() []byte {
	snapshot, _ := binary.Append(binary.AppendVarint(nil, j.step), binary.LittleEndian, j.reported)
	snapshot, _ = binary.Append(snapshot, binary.LittleEndian, j.ceilings)
	for _, monitor := range j.monitors {
		snapshot = monitor.AppendSnapshot(snapshot)
	}
	return snapshot
}

func (j *judge) restore(snapshot []byte) (rest []byte, err error) {
	step, size := binary.Varint(snapshot)
	if size <= 0 || len(snapshot) < size+len(j.reported)+binary.Size(j.ceilings) {
		return nil, env.ErrBadSnapshot
	}
	j.step, rest = step, snapshot[size+len(j.reported):]
	read, err := binary.Decode(rest, binary.LittleEndian, j.ceilings)
	rest = rest[read:]
	for i := 0; i < len(j.monitors) && err == nil; i++ {
		j.reported[i] = snapshot[size+i] != 0
		rest, err = j.monitors[i].Restore(rest)
	}
	return rest, err
}
