package corridor

import (
	"errors"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

// dial must show an even number. Its fields script each phase.
type dial struct {
	shown, result                          int
	need                                   Need
	jammed, detects, none, panics, refuses bool
	installs                               func(result int) int
}

func (d *dial) Installed() *int      { return &d.shown }
func (d *dial) Solvable() bool       { return !d.jammed }
func (d *dial) Need() (Need, string) { return d.need, "drift" }
func (d *dial) Detect() bool         { return d.detects }

func (d *dial) Check(number *int) Violation {
	if *number%2 != 0 || d.jammed {
		return Violation{"even", "dial"}
	}
	return Violation{}
}

func (d *dial) Differs(computed *int) Violation {
	if *computed != d.shown {
		return Violation{Constraint: "number"}
	}
	return Violation{}
}

func (d *dial) Compute() (*int, error) {
	if d.panics {
		panic("no route")
	} else if d.none {
		return nil, nil
	}
	return &d.result, nil
}

func (d *dial) Distribute(result *int) error {
	if d.refuses {
		return errors.New("no link")
	}
	if d.shown = *result; d.installs != nil {
		d.shown = d.installs(*result)
	}
	return nil
}

func (d *dial) oracle(view View) *Oracle[int] { return New(Config{view}, d, Mechanism[int]{d, d, d}) }

func TestVerdicts(t *testing.T) {
	plus := func(n int) func(int) int { return func(result int) int { return result + n } }
	for name, c := range map[string]struct {
		dial               dial
		failure            string
		masked, unsolvable bool
	}{
		"at rest":             {},
		"repaired":            {dial: dial{shown: 1, detects: true}},
		"allowed":             {dial: dial{need: Allowed, detects: true}},
		"allowed but not due": {dial: dial{need: Allowed}},
		"given up":            {dial: dial{jammed: true, detects: true, none: true}, unsolvable: true},
		"hopeless, unnoticed": {dial: dial{jammed: true}, unsolvable: true},
		"missed":              {dial: dial{shown: 1}, failure: "detect missed: even (dial)"},
		"missed a trigger":    {dial: dial{need: Due}, failure: "detect missed: drift", masked: true},
		"needless":            {dial: dial{detects: true}, failure: "detect needless: drift", masked: true},
		"none found":          {dial: dial{shown: 1, detects: true, none: true}, failure: "compute none found: even (dial)"},
		"invalid":             {dial: dial{shown: 1, detects: true, result: 3}, failure: "compute invalid result: even (dial)"},
		"invalid but mended":  {dial: dial{shown: 1, detects: true, result: 3, installs: plus(1)}, failure: "compute invalid result: even (dial)", masked: true},
		"claimed":             {dial: dial{jammed: true, detects: true}, failure: "compute claimed where none exists: even (dial)", masked: true, unsolvable: true},
		"garbled":             {dial: dial{shown: 1, detects: true, installs: plus(1)}, failure: "distribute installed differs: number"},
		"garbled but valid":   {dial: dial{shown: 1, detects: true, installs: plus(2)}, failure: "distribute installed differs: number", masked: true},
		"panic":               {dial: dial{shown: 1, detects: true, panics: true}, failure: "crash in compute: no route"},
		"error":               {dial: dial{need: Due, detects: true, refuses: true}, failure: "crash in distribute: no link"},
	} {
		for _, view := range []View{GrayBox, BlackBox} {
			dial, want, got, out := c.dial, c.failure, "", env.State{}
			if view == BlackBox && c.masked {
				want = ""
			}
			outcome := dial.oracle(view).Step(&out)
			for _, failure := range out.Failures {
				got += Failures()[failure.Kind].Name + " " + failure.Signature
			}
			if got != want || (outcome.Gray && !outcome.Black) != c.masked {
				t.Errorf("%s, %s box: got %q and %+v, want %q", name, view, got, outcome, want)
			}
			if slices.Contains(out.Labels, LabelUnsolvable) != c.unsolvable || (out.End == env.Terminated) != (want != "" || c.unsolvable) {
				t.Errorf("%s, %s box: %v with labels %v", name, view, out.End, out.Labels)
			}
		}
	}
}

func TestReconfiguringDoesNotAllocate(t *testing.T) {
	d := &dial{detects: true}
	oracle := d.oracle(GrayBox)
	if allocations := testing.AllocsPerRun(100, func() { d.shown = 1; oracle.Run() }); allocations > 0 || d.shown != 0 {
		t.Errorf("%v allocations, and the dial shows %d", allocations, d.shown)
	}
}

func TestMaxSpanForgetsOldViolations(t *testing.T) {
	var window Window
	const violations, holds = "x.x.x.x....", "yyyyyynnyyy"
	for i := range violations {
		if window.Record(violations[i] == 'x'); window.MaxSpan(3, 8) != (holds[i] == 'y') {
			t.Errorf("after %s, %d of 8 steps count", violations[:i+1], window.Count(8))
		}
	}
	if window.Count(64) != 4 {
		t.Errorf("the longest span counts %d", window.Count(64))
	}
}

func BenchmarkReconfiguration(b *testing.B) {
	d := &dial{detects: true}
	oracle := d.oracle(GrayBox)
	for b.Loop() {
		d.shown = 1
		oracle.Run()
	}
}
