package robot

import (
	"math"
	"slices"
	"time"
)

// Delay divides the time from a reading's arrival to the next command. A wait for
// min_interval is no part of it.
type Delay struct {
	// Decision covers the guard's checks, handing the reading to the journal, and the tester.
	Decision time.Duration `json:"decision_ns,omitempty"`
	// Disk covers writing the command down and waiting until the reading is synced.
	Disk time.Duration `json:"disk_ns,omitempty"`
}

// Record is what the guard has to say of a run.
type Record struct {
	// StopAcknowledged is about the last stop. It is false for a run that was killed.
	StopAcknowledged bool `json:"stop_acknowledged"`
	// LimitedActions were softened to keep within bounds or max_change.
	LimitedActions  int64   `json:"limited_actions"`
	MissedDeadlines int64   `json:"missed_deadlines"`
	DeadlineMS      float64 `json:"deadline_ms"`
	Latency         struct {
		Total    Spread `json:"total"`
		Decision Spread `json:"decision"`
		Disk     Spread `json:"disk"`
	} `json:"latency_ms"`
}

// Spread describes times in milliseconds.
type Spread struct {
	Median float64 `json:"p50"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

// ledger sums up a journal's entries.
type ledger struct {
	deadline time.Duration
	delays   []Delay
	limited  int64
	stopped  bool
}

func (l *ledger) note(e *entry) {
	switch {
	case e.Delay != Delay{}:
		l.delays = append(l.delays, e.Delay)
	case len(e.Wanted) > 0:
		l.limited++
	case e.Kind == entryStop:
		l.stopped = e.Cause == ""
	}
}

// Record sums up the entries so far.
func (l *ledger) Record() Record {
	r := Record{StopAcknowledged: l.stopped, LimitedActions: l.limited, DeadlineMS: milliseconds(l.deadline)}
	var total, decision, disk []time.Duration
	for _, d := range l.delays {
		total, decision, disk = append(total, d.Decision+d.Disk), append(decision, d.Decision), append(disk, d.Disk)
		if d.Decision+d.Disk > l.deadline {
			r.MissedDeadlines++
		}
	}
	r.Latency.Total, r.Latency.Decision, r.Latency.Disk = spreadOf(total), spreadOf(decision), spreadOf(disk)
	return r
}

func spreadOf(times []time.Duration) Spread {
	if len(times) == 0 {
		return Spread{}
	}
	slices.Sort(times)
	rank := func(share float64) float64 { return milliseconds(times[int(math.Ceil(share*float64(len(times))))-1]) }
	return Spread{rank(0.5), rank(0.99), rank(1)}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
