package robot

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gauntlet/gauntlet/env"
)

// Playback is an [env.Lane] that repeats a journal, and reaches no system.
type Playback struct {
	ledger
	Spec *env.Spec
	// Seconds is the time of the latest entry read.
	Seconds float64

	lines *bufio.Reader
	line  int
	// next is nil at the end, where err is io.EOF unless the journal is damaged.
	next *entry
	err  error
}

// NewPlayback reads a journal's heading, and its description of the run into run.
func NewPlayback(journal io.Reader, run any) (*Playback, error) {
	p, head := &Playback{lines: bufio.NewReader(journal)}, heading{Run: run}
	switch err := p.decode(&head); {
	case head.Version > journalVersion:
		return nil, fmt.Errorf("has format version %d; use a newer Gauntlet", head.Version)
	case err != nil:
		return nil, err
	case head.Spec == nil:
		return nil, errors.New("line 1 is not a journal's heading")
	}
	p.Spec, p.deadline = head.Spec, head.Deadline
	p.advance()
	return p, p.Spec.Validate()
}

// decode takes a last line without its end for one that was never written.
func (p *Playback) decode(into any) error {
	line, err := p.lines.ReadBytes('\n')
	if p.line++; err == nil && json.Unmarshal(line, into) != nil {
		return p.damaged()
	}
	return err
}

func (p *Playback) damaged() error { return fmt.Errorf("line %d is damaged", p.line) }

// advance reads the entry after next.
func (p *Playback) advance() {
	e := &entry{}
	if p.next, p.err = nil, p.decode(e); p.err != nil {
		return
	}
	p.note(e)
	if p.Seconds = e.Seconds; e.Kind == entryStop {
		p.err = io.EOF
	} else {
		p.next = e
	}
}

// Over reports whether no entry is left.
func (p *Playback) Over() bool { return errors.Is(p.err, io.EOF) }

// Start is that of the next episode.
func (p *Playback) Start() env.Start {
	if p.next == nil {
		return env.Start{}
	}
	return env.Start{Seed: p.next.Seed, Values: p.next.Start}
}

// Choose writes what the tester chose next.
func (p *Playback) Choose(action *env.Action) {
	if e := p.next; e != nil {
		if e.Action != nil && p.Spec.Actions.Has(env.Action{Index: *e.Action}) {
			action.Index = *e.Action
		}
		copy(action.Vector, e.Vector)
		copy(action.Vector, e.Wanted)
	}
}

// Reset implements [env.Lane].
func (p *Playback) Reset(_ env.Start, out *env.State) error { return p.answer(entryReset, out) }

// Step implements [env.Lane].
func (p *Playback) Step(action env.Action, out *env.State) error {
	if p.next != nil {
		copy(action.Vector, p.next.Vector)
	}
	return p.answer(entryStep, out)
}

func (p *Playback) answer(kind string, out *env.State) error {
	if p.next == nil {
		return p.err
	}
	// An action that the guard refused has a loss and no command.
	if p.next.Kind == kind {
		p.advance()
	}
	switch {
	case p.Over():
		out.End, out.Cause = env.Lost, "the run was killed while a "+kind+" was under way"
		return nil
	case p.next == nil:
		return p.err
	case p.next.Kind != entryReading || !p.next.fill(out):
		return p.damaged()
	}
	p.advance()
	return nil
}

// fill reports whether the entry fits the state.
func (e *entry) fill(out *env.State) bool {
	for out.End = env.Running; out.End.String() != e.End; out.End++ {
		if out.End == env.Lost {
			return false
		}
	}
	if out.Cause = e.Cause; out.End == env.Lost {
		return true
	}
	out.Observation, out.Measurements = append(out.Observation[:0], e.Observation...), append(out.Measurements[:0], e.Measurements...)
	out.Probabilities, out.Reward, out.Signals, out.Labels = e.Probabilities, e.Reward, e.Signals, e.Labels
	for _, f := range e.Failures {
		out.Fail(f.Kind, f.Signature)
	}
	if e.SystemAction != nil {
		out.SystemAction = *e.SystemAction
	}
	for _, action := range e.Illegal {
		if action < 0 || action >= len(out.Mask) {
			return false
		}
		out.Mask[action] = false
	}
	return true
}
