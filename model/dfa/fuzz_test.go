package dfa

import (
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/model/dot"
)

// FuzzTraces holds each learner to every trace that it was given, by way of the DOT file.
func FuzzTraces(f *testing.F) {
	f.Add("# doors\naccept open close\nreject close\nREJECT open open\naccept", true)
	f.Add("4 2\n1 2 1 0\n0 0\n-1 1 0\n0 1 1\n", false)
	f.Add("accept \"a\\ <b>\nreject größe", false)
	f.Fuzz(func(t *testing.T, text string, stepwise bool) {
		for _, method := range []string{Merging, Tree} {
			var learned *Automaton
			sample, err := parseTraces("t", []byte(text), method == Tree)
			if err == nil {
				sample.Stepwise = stepwise
				learned, err = Learn(t.Context(), sample, method, 100)
			}
			if err != nil {
				if !strings.HasPrefix(err.Error(), "t:") || strings.Contains(err.Error(), "\n") {
					t.Errorf("not one line that names the file: %q", err)
				}
				continue
			}
			drawn, err := dot.Parse("a.dot", learned.Graph().Marshal())
			if err == nil {
				learned, err = FromGraph(drawn)
			}
			if err != nil {
				t.Fatal(err)
			}
			for i, judgement := range learned.Judge(sample) {
				if trace := sample.Traces[i]; trace.Verdict != Unknown && judgement.Verdict != trace.Verdict {
					t.Errorf("%s judges line %d as %s", method, trace.Place, judgement.Verdict)
				}
			}
		}
	})
}
