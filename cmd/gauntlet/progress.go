package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gauntlet/gauntlet/train"
)

const (
	barWidth  = 20
	lineEvery = 10 * time.Second
	eraseLine = "\r\x1b[K"
)

// progress is a live bar on a terminal, and a line now and then anywhere else.
type progress struct {
	w io.Writer
	// columns is the terminal's width, or 0 if there is no terminal.
	columns int
	printed time.Time
	// drawn means that the terminal's last line is the bar.
	drawn bool

	// Rates count from the first report, since a resumed run does not start at zero.
	first      time.Time
	firstSteps int64
	firstDone  float64
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w, printed: time.Now()}
	if file, ok := w.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		p.columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func (p *progress) Progress(tally train.Tally, done float64) {
	if p.first.IsZero() {
		p.first, p.firstSteps, p.firstDone = time.Now(), tally.Steps, done
	}
	line := fmt.Sprintf("%3.0f%%  %s  %s (%d distinct)", 100*done, count(tally.Steps, "step"), count(tally.Failures, "failure"), tally.DistinctFailures)
	if elapsed := time.Since(p.first).Seconds(); done > p.firstDone {
		left := time.Duration(min(elapsed*(1-done)/(done-p.firstDone), 1e9)) * time.Second
		line += fmt.Sprintf("  %.0f steps/s  %v left", float64(tally.Steps-p.firstSteps)/elapsed, left)
	}
	p.show(line, done)
}

// share reports work that is not counted in steps.
func (p *progress) share(done float64) { p.show(fmt.Sprintf("%3.0f%%", 100*done), done) }

func (p *progress) show(line string, done float64) {
	switch {
	case p.columns > 0:
		// The bar gives way to the figures on a narrow terminal.
		width := min(max(p.columns-len(line)-4, 0), barWidth)
		filled := int(done * float64(width))
		line = "[" + strings.Repeat("=", filled) + strings.Repeat(" ", width-filled) + "] " + line
		p.draw(line)
	case time.Since(p.printed) >= lineEvery:
		p.printed = time.Now()
		fmt.Fprintln(p.w, line)
	}
}

func (p *progress) draw(line string) {
	p.drawn = true
	fmt.Fprint(p.w, eraseLine)
	fmt.Fprint(plain{p.w}, line[:min(len(line), p.columns-1)])
}

func (p *progress) Warn(message string) {
	p.clear()
	fmt.Fprintln(plain{p.w}, "warning:", message)
}

func (p *progress) clear() {
	if p.drawn {
		p.drawn = false
		fmt.Fprint(p.w, eraseLine)
	}
}
