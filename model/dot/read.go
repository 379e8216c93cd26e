package dot

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/gauntlet/gauntlet/internal/textfile"
)

// Limits of a file.
const (
	MaxBytes   = 16 << 20
	MaxNesting = 32
)

// Read reads the state machine in a file.
func Read(path string) (*Graph, error) {
	data, err := textfile.ReadPast(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads a state machine from DOT text. Messages begin with path.
func Parse(path string, data []byte) (*Graph, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: a DOT file may have at most %d MB", path, MaxBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	lines, err := arrowLines(path, text)
	if err != nil {
		return nil, err
	}
	file, err := dot.ParseBytes(text)
	if err != nil {
		if found := syntaxError.FindStringSubmatch(err.Error()); found != nil {
			return nil, fmt.Errorf("%s:%s: not DOT: unexpected %.60s", path, found[1], found[2])
		}
		return nil, fmt.Errorf("%s: not DOT: %w", path, err)
	}
	if len(file.Graphs) != 1 || !file.Graphs[0].Directed {
		return nil, fmt.Errorf("%s: the file must hold exactly one digraph", path)
	}
	r := reader{graph: &Graph{Path: path, Start: -1}, index: map[string]int{}, lines: lines}
	if err := r.statements(file.Graphs[0].Stmts, attributes{}, attributes{}); err != nil {
		return nil, err
	}
	if r.graph.Start < 0 {
		return nil, fmt.Errorf("%s: no start state: add an edge such as %s -> s0", path, startNode)
	}
	return r.graph, nil
}

var (
	syntaxError = regexp.MustCompile(`^(\d+):\d+: error: .*; got: (?:unknown/invalid token )?(.*)$`)
	landmarks   = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|<(?:[^<>]|<[^<>]*>)*>|/\*.*?\*/|(?://|#)[^\n]*|->|--|[{}\x{a0}\x{202f}\x{200b}]`)
)

// arrowLines lists the line of each arrow, since the parser's tree keeps no positions.
func arrowLines(path string, text []byte) ([]int, error) {
	var lines []int
	line, counted, depth := 1, 0, 0
	for _, span := range landmarks.FindAllIndex(text, -1) {
		line += bytes.Count(text[counted:span[0]], []byte("\n"))
		counted = span[0]
		switch string(text[span[0]:span[1]]) {
		case "->":
			lines = append(lines, line)
		case "--":
			return nil, fmt.Errorf("%s:%d: a transition needs a direction: write -> in a digraph", path, line)
		case "\u00a0", "\u202f", "\u200b":
			// The parser would take it for part of a name.
			return nil, fmt.Errorf("%s:%d: a non-breaking or invisible space; retype it as a plain one", path, line)
		case "{":
			if depth++; depth > MaxNesting {
				return nil, fmt.Errorf("%s:%d: subgraphs may be nested at most %d deep", path, line, MaxNesting)
			}
		case "}":
			depth--
		}
	}
	return lines, nil
}

type attributes map[string]string

// with returns a copy that also has those of the listed attributes that mean something here.
func (a attributes) with(list []*ast.Attr) attributes {
	merged := maps.Clone(a)
	for _, attr := range list {
		if key := unquote(attr.Key); key == "label" || key == "shape" || key == "style" {
			merged[key] = unquote(attr.Val)
		}
	}
	return merged
}

type reader struct {
	graph *Graph
	index map[string]int
	lines []int // of the arrows not yet read
}

func (r *reader) statements(list []ast.Stmt, nodeDefaults, edgeDefaults attributes) error {
	for _, statement := range list {
		var err error
		switch s := statement.(type) {
		case *ast.AttrStmt:
			switch s.Kind {
			case ast.NodeKind:
				nodeDefaults = nodeDefaults.with(s.Attrs)
			case ast.EdgeKind:
				edgeDefaults = edgeDefaults.with(s.Attrs)
			}
		case *ast.NodeStmt:
			if state := r.state(s.Node, nodeDefaults); state >= 0 {
				r.graph.States[state].apply(attributes{}.with(s.Attrs))
			}
		case *ast.EdgeStmt:
			err = r.edges(s, nodeDefaults, edgeDefaults.with(s.Attrs)["label"])
		case *ast.Subgraph:
			err = r.statements(s.Stmts, nodeDefaults, edgeDefaults)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// state returns a node's index, or -1 for the start marker.
func (r *reader) state(n *ast.Node, defaults attributes) int {
	name := unquote(n.ID)
	if name == startNode {
		return -1
	}
	index, known := r.index[name]
	if !known {
		index = len(r.graph.States)
		r.index[name] = index
		r.graph.States = append(r.graph.States, State{Name: name})
		r.graph.States[index].apply(defaults)
	}
	return index
}

func (s *State) apply(attrs attributes) {
	if shape, set := attrs["shape"]; set {
		s.Accepting = strings.EqualFold(shape, acceptingShape)
	}
	if style, set := attrs["style"]; set {
		s.Open = strings.Contains(style, "dashed")
	}
}

func (r *reader) edges(s *ast.EdgeStmt, nodeDefaults attributes, label string) error {
	g := r.graph
	for tail, link := s.From, s.To; link != nil; tail, link = link.Vertex, link.To {
		e := Edge{Label: strings.TrimSpace(label)}
		if len(r.lines) > 0 {
			e.Line, r.lines = r.lines[0], r.lines[1:]
		}
		from, fromNode := tail.(*ast.Node)
		to, toNode := link.Vertex.(*ast.Node)
		if !fromNode || !toNode {
			return g.Errorf(e, "an edge must join two states, not groups of them")
		}
		e.From, e.To = r.state(from, nodeDefaults), r.state(to, nodeDefaults)
		switch {
		case e.To < 0:
			return g.Errorf(e, "no edge may lead to %s", startNode)
		case e.From < 0 && g.Start >= 0 && g.Start != e.To:
			return g.Errorf(e, "a second start state; the first is %q", g.States[g.Start].Name)
		case e.From < 0:
			g.Start = e.To
		case e.Label == "":
			return g.Errorf(e, "the edge from %q has no label; only the edge from %s needs none", g.States[e.From].Name, startNode)
		default:
			g.Edges = append(g.Edges, e)
		}
	}
	return nil
}
