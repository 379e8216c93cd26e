package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gauntlet/gauntlet/env"
)

// typeAhead is how long a terminal is given to deliver what was typed before a question.
const typeAhead = 50 * time.Millisecond

// prompter asks a person to prepare each episode.
type prompter struct {
	input    *os.File
	progress *progress
	lines    chan struct{}
}

func (p *prompter) ask(ctx context.Context, episode int64, start env.Start) error {
	if p.lines == nil {
		p.lines = make(chan struct{})
		go p.listen()
	}
	// An Enter that was pressed twice must not start the system while someone is holding it.
	for stale := term.IsTerminal(int(p.input.Fd())); stale; {
		select {
		case _, stale = <-p.lines:
		case <-time.After(typeAhead):
			stale = false
		}
	}
	arrangement := ""
	if len(start.Values) > 0 {
		arrangement = " to " + describeStart(start.Values)
	}
	p.progress.clear()
	if _, err := fmt.Fprintf(plain{p.progress.w}, "Episode %d: reset the system%s, stand clear, and press Enter.\n", episode, arrangement); err != nil {
		return fmt.Errorf("nobody can be asked to reset the system: %w", err)
	}
	select {
	case _, answered := <-p.lines:
		if !answered {
			return errors.New("standard input ended before anyone confirmed the reset")
		}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func describeStart(values map[string]float64) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		words = append(words, fmt.Sprintf("%s=%.6g", name, values[name]))
	}
	return strings.Join(words, " ")
}

func (p *prompter) listen() {
	defer close(p.lines)
	for reader := bufio.NewReader(p.input); ; p.lines <- struct{}{} {
		if _, err := reader.ReadString('\n'); err != nil {
			return
		}
	}
}
