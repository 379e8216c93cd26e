package dot

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestDialects(t *testing.T) {
	g, err := Parse("m.dot", []byte("\ufeff"+strings.ReplaceAll(`digraph "a -> b" { // x -> y
node [shape=doublecircle]; done
node [shape="circle"]
/* p -> q
*/ __start0 -> 7
subgraph inner { edge [label=<go>]; 7 -> "done" -> 7 }
done -> done [label="a -> b / c/d"];
}`, "\n", "\r\n")))
	want := &Graph{Path: "m.dot", Start: 1, States: []State{{Name: "done", Accepting: true}, {Name: "7"}},
		Edges: []Edge{{1, 0, "go", 6}, {0, 1, "go", 6}, {0, 0, "a -> b / c/d", 7}}}
	if err != nil || !reflect.DeepEqual(g, want) {
		t.Fatalf("got %+v, %v", g, err)
	}
}

func TestTextSurvivesWriting(t *testing.T) {
	g := &Graph{Start: 1, States: []State{{Name: "node", Open: true}, {Name: "s1", Accepting: true}},
		Edges: []Edge{{0, 1, `"];\`, 4}, {1, 0, `größe\n<b>`, 5}}}
	if back, err := Parse("", g.Marshal()); err != nil || !reflect.DeepEqual(back, g) {
		t.Errorf("got %+v, %v from\n%s", back, err, g.Marshal())
	}
}

func TestErrorsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                         "m.dot:1: not DOT: unexpected end-of-file",
		"digraph {\na -> ;\n}":                     `m.dot:2: not DOT: unexpected ";"`,
		"digraph {\n\na -> b\n}":                   "m.dot:3: the edge from",
		"digraph {\na\u00a0-> a\n}":                "m.dot:2: a non-breaking",
		"graph {\na -- b\n}":                       "m.dot:2: a transition needs a direction",
		"digraph {\na -> {b c}\n}":                 "m.dot:2: an edge must join",
		"digraph { a -> b [label=x] }":             "m.dot: no start state",
		"digraph {\n__start0 -> a\n__start0 -> b}": "m.dot:3: a second start state",
		"digraph " + strings.Repeat("{", 1000):     "m.dot:1: subgraphs may be nested",
	} {
		if _, err := Parse("m.dot", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReferenceMachinesAreRead(t *testing.T) {
	folder := os.Getenv("GAUNTLET_REFERENCE_DATA")
	if folder == "" {
		t.Skip("GAUNTLET_REFERENCE_DATA is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "automata", "*.dot"))
	if len(paths) == 0 {
		t.Fatal("no machines")
	}
	for _, path := range paths {
		g, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		if len(g.Edges) == 0 || len(g.Edges)%len(g.States) != 0 {
			t.Errorf("%s: %d edges cannot complete %d states", path, len(g.Edges), len(g.States))
		}
	}
}
