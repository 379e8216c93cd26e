package robot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/env"
)

const journalVersion = 1

// The kinds of entry. A reset or a step is written before it is sent, and a reading answers it.
const (
	entryReset   = "reset"
	entryStep    = "step"
	entryReading = "reading"
	entryStop    = "stop"
)

// heading is a journal's first line.
type heading struct {
	Version  int           `json:"version"`
	Began    time.Time     `json:"began"`
	Deadline time.Duration `json:"deadline_ns"`
	Spec     *env.Spec     `json:"spec"`
	// Run belongs to whoever keeps the journal.
	Run any `json:"run"`
}

// entry is any later line.
type entry struct {
	Kind    string  `json:"kind"`
	Seconds float64 `json:"seconds"`

	Seed  int64              `json:"seed,omitempty"`
	Start map[string]float64 `json:"start,omitempty"`

	Action *int      `json:"action,omitempty"`
	Vector []float64 `json:"vector,omitempty"`
	// Wanted is what the tester chose, if the guard softened that.
	Wanted []float64 `json:"wanted,omitempty"`

	Observation   []float64 `json:"observation,omitempty"`
	Measurements  []float64 `json:"measurements,omitempty"`
	Signals       []float64 `json:"signals,omitempty"`
	Labels        []int     `json:"labels,omitempty"`
	Illegal       []int     `json:"illegal,omitempty"`
	Probabilities []float64 `json:"probabilities,omitempty"`
	Failures      []failure `json:"failures,omitempty"`
	Reward        float64   `json:"reward,omitempty"`
	SystemAction  *int      `json:"system_action,omitempty"`
	End           string    `json:"end,omitempty"`
	// Cause says why an episode was lost, or why a stop was not acknowledged.
	Cause string `json:"cause,omitempty"`
	Delay
}

type failure struct {
	Kind      int    `json:"kind"`
	Signature string `json:"signature"`
}

// Journal keeps every command and reading as a line of JSON, from which [Playback] can
// repeat a run that was killed.
type Journal struct {
	ledger
	file    *os.File
	encoder *json.Encoder
	began   time.Time
	finite  bool
	entry   entry
	illegal []int
	// broken keeps anything from following a line that may be torn.
	broken error
	// synced delivers the result of the sync that is under way, if syncing.
	syncing bool
	synced  chan error
}

// CreateJournal starts the journal of a guard, with a description of the run.
func CreateJournal(path string, guard *Guard, run any) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	j := &Journal{ledger: ledger{deadline: guard.Deadline}, file: file, encoder: json.NewEncoder(file), began: time.Now(), finite: guard.spec.Actions.Finite(), synced: make(chan error, 1)}
	if err := cmp.Or(j.encoder.Encode(heading{journalVersion, j.began.UTC(), guard.Deadline, guard.spec, run}), file.Sync()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return j, nil
}

// write appends the entry, which outlasts the process at once and a power cut once synced.
// It returns only when any sync under way has ended.
func (j *Journal) write(sync bool) error {
	if j.broken != nil {
		return j.broken
	}
	j.entry.Seconds = time.Since(j.began).Seconds()
	j.note(&j.entry)
	err := j.encoder.Encode(&j.entry)
	if j.syncing {
		err, j.syncing = cmp.Or(<-j.synced, err), false
	}
	if err == nil && sync {
		err = j.file.Sync()
	}
	if err != nil {
		j.broken = fmt.Errorf("the journal cannot be written: %w", err)
	}
	return j.broken
}

func (j *Journal) reset(start env.Start) error {
	j.entry = entry{Kind: entryReset, Seed: start.Seed, Start: start.Values}
	return j.write(true)
}

func (j *Journal) step(action env.Action, wanted []float64) error {
	if j.entry = (entry{Kind: entryStep, Vector: action.Vector}); j.finite {
		j.entry.Action = &action.Index
	}
	if !slices.Equal(wanted, action.Vector) {
		j.entry.Wanted = wanted
	}
	return j.write(false)
}

// reading syncs while the tester decides, if a step is to follow.
func (j *Journal) reading(state *env.State, delay Delay) error {
	e := &j.entry
	if *e = (entry{Kind: entryReading, End: state.End.String(), Cause: state.Cause, Delay: delay}); state.End == env.Lost {
		return j.write(true)
	}
	j.illegal = j.illegal[:0]
	for action, legal := range state.Mask {
		if !legal {
			j.illegal = append(j.illegal, action)
		}
	}
	e.Observation, e.Measurements, e.Illegal, e.Probabilities, e.Reward = state.Observation, state.Measurements, j.illegal, state.Probabilities, state.Reward
	e.Signals, e.Labels = state.Signals, state.Labels
	for _, f := range state.Failures {
		e.Failures = append(e.Failures, failure(f))
	}
	if state.SystemAction >= 0 {
		e.SystemAction = &state.SystemAction
	}
	if err := j.write(state.End != env.Running); err != nil || state.End != env.Running {
		return err
	}
	j.syncing = true
	go func() { j.synced <- j.file.Sync() }()
	return nil
}

// finish records how the last stop went.
func (j *Journal) finish(stopErr error) error {
	if j.entry = (entry{Kind: entryStop}); stopErr != nil {
		j.entry.Cause = stopErr.Error()
	}
	j.stopped = stopErr == nil
	return cmp.Or(j.write(true), j.file.Close())
}
