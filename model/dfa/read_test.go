package dfa

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/model/dot"
)

func TestFormats(t *testing.T) {
	for text, want := range map[string]string{
		"# note\n\n Accept\ta  b \nREJECT": "[a b] [{[0 1] accept 3} {[] reject 4}]",
		"3 2\n1 2 1 0\n0 0\n-1 1 0\n":      "[1 0] [{[0 1] accept 2} {[] reject 3} {[1] unknown 4}]",
		"1 1\n1 1 0 1\n":                   "[1 0] [{[0 0] unknown 1} {[0 0 1 0] unknown 2}]",
	} {
		if sample, err := parseTraces("t", []byte(text), true); err != nil || fmt.Sprint(sample.Symbols, sample.Traces) != want {
			t.Errorf("%q gives %+v, %v", text, sample, err)
		}
	}
}

func TestMistakesNameTheirLines(t *testing.T) {
	var many strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&many, "accept", i)
	}
	for text, want := range map[string]string{
		"accept a\naccept b\n\nreject a": "t:4: line 4 rejects the same trace that line 1 accepts",
		"reject a\naccept a b":           "t:1: line 1 rejects a trace that line 2 continues",
		"accept a\nacept b":              "t:2: a trace begins with accept or reject",
		"2 2\n1 1 0\n":                   "t:1: the Abbadingo header announces 2 traces, but 1 follow",
		"1 2\n1 2 0\n":                   "t:2: the trace gives its length",
		"accept \xe9":                    "t:1: this is not UTF-8",
		"\n":                             "t: holds no traces",
		"reject":                         "t: no trace is accepted",
		many.String():                    "t:1001: there are more than 1000 different symbols",
		"accept" + strings.Repeat(" a", MaxTraceLength+1): "t:1: a trace may have at most",
	} {
		sample, err := parseTraces("t", []byte(text), false)
		if err == nil {
			sample.Stepwise = true
			_, err = Learn(t.Context(), sample, Merging, DefaultStates)
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnAutomatonMustBeDeterministic(t *testing.T) {
	g, err := dot.Parse("a.dot", []byte("digraph { __start0 -> a; a [shape=doublecircle]\na -> a [label=x]\na -> b [label=x] }"))
	if err == nil {
		_, err = FromGraph(g)
	}
	if err == nil || !strings.HasPrefix(err.Error(), `a.dot:3: "x" already leads elsewhere from "a", on line 2`) {
		t.Error(err)
	}
}
