package report

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/shell"
)

// Execution is what a run on a physical system adds to its summary and its page.
type Execution struct {
	Armed bool `json:"armed"`
	// Source is the run or the suite that was carried out, and Link the kind of link.
	Source string `json:"source"`
	Link   string `json:"link"`
	robot.Record
	// Confirmed counts the Confirmations with that verdict.
	Confirmed     int            `json:"confirmed"`
	Confirmations []Confirmation `json:"confirmations"`
}

// Confirmation says whether a simulated failure occurred in reality. It is about one case
// of a suite, or about one kind of failure that a policy's training found.
type Confirmation struct {
	Case    string `json:"case,omitempty"`
	Failure string `json:"failure"`
	Verdict string `json:"verdict"`
	// Simulated counts the distinct failures that it stands for.
	Simulated int64 `json:"simulated"`
	// Of the Episodes that had a verdict on it, Confirmed showed a failure of its name, and
	// SameSignature one with a simulated signature too.
	Episodes      int64 `json:"episodes"`
	Confirmed     int64 `json:"confirmed"`
	SameSignature int64 `json:"same_signature"`
}

func (p *runPage) repeatCommand(path string) string {
	if p.run.Execution != nil {
		return shell.Execute(path, p.run.Dir)
	}
	return shell.Replay(path, p.run.Dir, p.run.Outside)
}

func (p *runPage) addExecution() {
	if p.run.Execution == nil {
		return
	}
	e := *p.run.Execution
	p.Subject = fmt.Sprintf("%s · real run over %s · seed %d", p.systemName(), name(e.Link), p.run.Seed)
	p.Facts = append(p.Facts, fact{"Carried out", clip(e.Source, textBytes)})
	if p.unfinished() {
		return
	}
	if !e.StopAcknowledged && p.status != "killed" {
		p.Warnings = slices.Insert(p.Warnings, 0, "The last stop was not acknowledged: the system may have gone on moving.")
	}
	if all := len(e.Confirmations); all > 0 {
		unit := "simulated kinds of failure confirmed"
		if e.Confirmations[0].Case != "" {
			unit = "simulated cases confirmed"
		}
		p.Figures = append(p.Figures, figure{whole(e.Confirmed), unit, "of " + whole(all)})
	}
	if extra := len(e.Confirmations) - maxCases; extra > 0 {
		p.leaveOut("The verdicts on %s, which summary.json has.", count(extra, "simulated failure"))
	}
	e.Confirmations = slices.Clone(e.Confirmations[:min(len(e.Confirmations), maxCases)])
	for i := range e.Confirmations {
		c := &e.Confirmations[i]
		c.Case, c.Failure = name(c.Case), name(c.Failure)
	}
	p.Execution = &e
}
