package mealy

import (
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/model/dot"
)

// FuzzMachine derives tests from whatever is read as a machine, which must take all of its transitions.
func FuzzMachine(f *testing.F) {
	f.Add(`digraph { __start0 -> a; a -> b [label="x/1"]; a -> a [label="y/"]; b -> a -> c [label="z/2"] }`)
	f.Add(`digraph { __start0 -> a; a -> b -> c [label="x/1"]; c -> a [label="x/2"]; edge [label="y/1"]; a -> a; b -> c -> c }`)
	f.Fuzz(func(t *testing.T, text string) {
		graph, err := dot.Parse("m.dot", []byte(text))
		if err != nil {
			return
		}
		for _, method := range []Method{Tour, W, Wp} {
			var tests []Word
			m, err := FromGraph(graph)
			if err == nil {
				tests, _, err = m.Derive(t.Context(), method, 0)
			}
			if err != nil {
				if !strings.HasPrefix(err.Error(), "m.dot:") || strings.Contains(err.Error(), "\n") {
					t.Errorf("not one line that names the file: %q", err)
				}
				continue
			}
			taken := map[[2]int]bool{}
			for _, test := range tests {
				state := 0
				for _, input := range test {
					taken[[2]int{state, input}] = true
					state = m.Moves[state][input][0].To
				}
			}
			if len(taken) != m.Transitions() {
				t.Errorf("%s takes %d of %d transitions", method, len(taken), m.Transitions())
			}
		}
	})
}
