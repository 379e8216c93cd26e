package gate_test

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/gate"
)

// toy fails at its one step, unless a test changes that.
type toy struct {
	runs   int
	change func(run int, out *env.State)
}

func (s *toy) Reset(_ env.Start, out *env.State) error {
	s.runs++
	copy(out.Observation, []float64{1, 2})
	if s.change != nil {
		s.change(0, out)
	}
	out.Failures = nil
	return nil
}

func (s *toy) Step(_ env.Action, out *env.State) error {
	copy(out.Observation, []float64{3, 4})
	out.SystemAction = 0
	if out.Fail(0, "here"); s.change != nil {
		s.change(s.runs, out)
	}
	return nil
}

type setting struct {
	spec   func(*env.Spec)
	c      func(*cases.Case)
	change func(run int, out *env.State)
}

func (s setting) run(t *testing.T) *gate.Result {
	spec := &env.Spec{
		Observation: []env.Field{env.Unbounded("x"), env.Unbounded("y")}, Actions: env.Actions{Names: []string{"go", "wait"}},
		Failures: []env.FailureKind{{Name: "boom", Risk: 1}, {Name: "bang", Risk: 1}}, SystemActions: []string{"yes", "no"},
	}
	c := &cases.Case{
		Failure: "boom", Signature: "here", Actions: []cases.Action{{}}, ActionNames: map[int]string{0: "go"}, Fields: cases.FieldsOf(spec),
		Trace: []cases.Moment{{Observation: []float64{1, 2}}, {Observation: []float64{3, 4}}},
	}
	if s.spec != nil {
		s.spec(spec)
	}
	if s.c != nil {
		s.c(c)
	}
	rigs := []gate.Rig{{Game: env.Batch(spec, &toy{change: s.change})}}
	r := &gate.Result{Cases: gate.Run(t.Context(), rigs, []suite.Entry{{Path: "a.json", Case: c}}, gate.Options{Runs: 10})}
	r.Conclude()
	return r
}

func fixed(_ int, out *env.State) { out.Failures = nil }

func unnamed(c *cases.Case) { c.Fields = nil }

func expecting(answer string) func(*cases.Case) {
	return func(c *cases.Case) {
		c.Failure, c.Signature, c.Exact, c.Trace = "", "", true, []cases.Moment{{}, {SystemAction: answer}}
	}
}

func TestStatuses(t *testing.T) {
	added := func(s *env.Spec) { s.Observation = append(s.Observation, env.Unbounded("z")) }
	for _, test := range []struct {
		setting
		status  gate.Status
		verdict gate.Verdict
		says    string
	}{
		{setting{}, gate.Failing, gate.Fail, "boom (here) in 10 of 10"},
		{setting{change: fixed}, gate.Fixed, gate.Pass, "no boom (here) any more"},
		{setting{change: func(run int, out *env.State) {
			if run > 3 {
				out.Failures = nil
			}
		}}, gate.Flaky, gate.Fail, "3 of 10 runs (30%)"},
		{setting{change: func(_ int, out *env.State) { out.Mask[0] = false }}, gate.Inconclusive, gate.NoVerdict, "is not legal"},
		{setting{c: func(c *cases.Case) { c.Failure = "" }}, gate.Failing, gate.Fail, "boom"},
		{setting{c: expecting("yes"), change: fixed}, gate.Passed, gate.Pass, "no failure"},
		{setting{c: expecting("no"), change: fixed}, gate.Failing, gate.Fail, `step 1: the system answers "yes" instead of "no"`},
		{setting{c: expecting("maybe"), change: fixed}, gate.Failing, gate.Fail, `"yes" instead of "maybe"`},
		{setting{c: func(c *cases.Case) { expecting("maybe")(c); c.Exact = false }, change: fixed}, gate.Unusable, gate.BadInput, "no answer"},
		{setting{spec: func(s *env.Spec) { s.Observation[1].Name = "v" }, change: fixed}, gate.Unusable, gate.BadInput, `"v" in place of "y"`},
		{setting{spec: func(s *env.Spec) { slices.Reverse(s.Observation) }, change: fixed}, gate.Unusable, gate.BadInput, `"y" in place of "x"`},
		{setting{spec: added, change: fixed}, gate.Unusable, gate.BadInput, "3 observation fields, not 2"},
		{setting{spec: added, c: unnamed, change: fixed}, gate.Unusable, gate.BadInput, "3 observation fields, not 2"},
		{setting{c: unnamed, change: func(_ int, out *env.State) { slices.Reverse(out.Observation) }}, gate.Unusable, gate.BadInput, "another order"},
		{setting{c: unnamed, change: func(_ int, out *env.State) { out.Observation[0]++ }}, gate.Failing, gate.Fail, `step 0: "x" is 2 instead of 1`},
		{setting{spec: func(s *env.Spec) { s.Actions.Names[0] = "run" }}, gate.Unusable, gate.BadInput, `no action "go"`},
		{setting{c: func(c *cases.Case) { c.Fields.Box = []string{"push"} }}, gate.Unusable, gate.BadInput, "real-valued actions"},
		{setting{c: func(c *cases.Case) { c.Trace = append(c.Trace, cases.Moment{}) }}, gate.Unusable, gate.BadInput, "3 moments"},
	} {
		r := test.run(t)
		if o := r.Cases[0]; o.Status != test.status || r.Verdict != test.verdict || !strings.Contains(o.Summary(), test.says) {
			t.Errorf("got %s, %s, %q; want %s, %s, %q", o.Status, r.Verdict, o.Summary(), test.status, test.verdict, test.says)
		}
	}
}

func TestABaselineExcusesOnlyWhatItLists(t *testing.T) {
	baseline := setting{}.run(t).Baseline()
	judge := func(s setting) *gate.Result {
		r := s.run(t)
		r.Excuse(baseline)
		r.Conclude()
		return r
	}
	moved := setting{change: func(_ int, out *env.State) { out.Failures = []env.Failure{{Signature: "there"}} }}
	another := setting{change: func(_ int, out *env.State) { out.Fail(1, "") }}
	if r := judge(setting{}); r.Verdict != gate.Pass || r.Known != 1 {
		t.Errorf("known: %+v", r)
	}
	if r := judge(setting{change: fixed}); r.Verdict != gate.Pass || !slices.Equal(r.NewlyFixed, []string{"a.json"}) {
		t.Errorf("fixed: %+v", r)
	}
	if judge(moved).Verdict != gate.Fail || judge(setting{c: expecting("no")}).Verdict != gate.Fail {
		t.Error("another signature or a departure is excused")
	}
	baseline.Known[0].Signature = nil
	if r := judge(another); judge(moved).Verdict != gate.Pass || r.Verdict != gate.Fail || !slices.Equal(r.Cases[0].New, []string{"bang"}) {
		t.Errorf("with any signature: %+v", r)
	}
}

func TestJUnitKeepsTextAsText(t *testing.T) {
	const odd = "]]><a b=\"&\">\x00\x1b\xff\uffff"
	r := setting{change: func(_ int, out *env.State) { out.Failures = []env.Failure{{Signature: odd}} }}.run(t)
	r.Cases[0].Case, r.Cases[0].Stderr = odd, odd
	var text strings.Builder
	var read struct {
		Failures int `xml:"failures,attr"`
		Case     struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
			Stderr  string `xml:"system-err"`
		} `xml:"testsuite>testcase"`
	}
	if err := r.WriteJUnit(&text, odd); err != nil {
		t.Fatal(err)
	}
	want := "]]><a b=\"&\">" + strings.Repeat("\ufffd", 4)
	err := xml.Unmarshal([]byte(text.String()), &read)
	if c := read.Case; err != nil || read.Failures != 1 || c.Name != want || c.Stderr != want || !strings.Contains(c.Failure, want) {
		t.Errorf("%v in %s", err, &text)
	}
}
