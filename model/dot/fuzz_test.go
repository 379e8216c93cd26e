package dot

import (
	"slices"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("digraph { __start0 -> a; a [shape=doublecircle]; a -> b -> a [label=\"x/\\\"y\"] }")
	f.Add("strict digraph \"g\" { // c\nnode [style=dashed] subgraph s { edge [label=<x<b>y</b>>] 1:p -> -2.5 }\n# d\n/* -> */ __start0 -> 1 }")
	f.Add("digraph { __start0 -> a -> a [label=<x\\\ny>] }")
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Parse("m.dot", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.dot:") || strings.Contains(err.Error(), "\n") {
				t.Errorf("not one line that names the file: %q", err)
			}
			return
		}
		back, err := Parse("m.dot", g.Marshal())
		if err != nil {
			t.Fatalf("%v in\n%s", err, g.Marshal())
		}
		sameEdge := func(a, b Edge) bool { return a.From == b.From && a.To == b.To && a.Label == b.Label && a.Line > 0 }
		if back.Start != g.Start || !slices.Equal(back.States, g.States) || !slices.EqualFunc(g.Edges, back.Edges, sameEdge) {
			t.Errorf("%+v came back as %+v", g, back)
		}
	})
}
