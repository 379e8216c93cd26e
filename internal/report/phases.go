package report

import (
	"fmt"

	"github.com/gauntlet/gauntlet/train"
)

const maxPhases = 200

// Phase is one test phase of a run, counted as if it were a run of its own.
type Phase struct {
	train.Tally
	// FirstStep is the run's step with which it began, after Operation steps of the system's learning.
	FirstStep, Operation int64
	// NewFailures counts its distinct failures that no earlier phase had found.
	NewFailures   int64
	Fresh         bool
	SystemVersion string
}

// Rate words the share of its episodes that failed, and then its interval.
func (p Phase) Rate() [2]string { return wordRate(p.Tally) }

// addPhases lists the phases, and marks them on the curves.
func (p *runPage) addPhases() {
	all := p.run.Phases
	if len(all) == 0 {
		return
	}
	var spans []span
	for i, phase := range limit(&p.page, all, maxPhases, "later phase") {
		phase.SystemVersion = name(phase.SystemVersion)
		p.Phases = append(p.Phases, phase)
		spans = append(spans, span{Name: fmt.Sprint("phase ", i), From: phase.FirstStep - 1, To: phase.FirstStep - 1 + phase.Steps})
	}
	for i := range p.Charts {
		p.Charts[i].Spans = spans
	}
	if first, last := all[0], all[len(all)-1]; len(all) > 1 && p.tally.Failures > 0 {
		p.say("Over %s, the share of episodes that failed went from %s in the first to %s in the last.", count(len(all), "test phase"), first.Rate()[0], last.Rate()[0])
	}
}
