package dot

import (
	"regexp"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

var (
	// A backslash before a line's end would join the lines, so a spare pair takes that part.
	escaper   = strings.NewReplacer("\\\n", `\\`+"\\\n\n", `\`, `\\`, `"`, `\"`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	plainID   = regexp.MustCompile(`^s?[0-9]+$`)
)

// Marshal returns the graph as DOT text that Parse reads back.
func (g *Graph) Marshal() []byte {
	out := &ast.Graph{Directed: true, ID: "automaton"}
	for _, state := range g.States {
		attrs := []*ast.Attr{{Key: "label", Val: quote(state.Name)}}
		if state.Accepting {
			attrs = append(attrs, &ast.Attr{Key: "shape", Val: acceptingShape})
		}
		if state.Open {
			attrs = append(attrs, &ast.Attr{Key: "style", Val: "dashed"})
		}
		out.Stmts = append(out.Stmts, &ast.NodeStmt{Node: node(state.Name), Attrs: attrs})
	}
	for _, e := range g.Edges {
		out.Stmts = append(out.Stmts, arrow(node(g.States[e.From].Name), node(g.States[e.To].Name), e.Label))
	}
	marker := &ast.Node{ID: startNode}
	out.Stmts = append(out.Stmts,
		&ast.NodeStmt{Node: marker, Attrs: []*ast.Attr{{Key: "label", Val: `""`}, {Key: "shape", Val: "none"}}},
		arrow(marker, node(g.States[g.Start].Name), ""))
	return []byte(out.String() + "\n")
}

func node(name string) *ast.Node {
	if plainID.MatchString(name) {
		return &ast.Node{ID: name}
	}
	return &ast.Node{ID: quote(name)}
}

func arrow(from, to *ast.Node, label string) ast.Stmt {
	return &ast.EdgeStmt{From: from, To: &ast.Edge{Directed: true, Vertex: to}, Attrs: []*ast.Attr{{Key: "label", Val: quote(label)}}}
}

func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

func unquote(id string) string {
	switch {
	case strings.HasPrefix(id, `"`):
		return unescaper.Replace(id[1 : len(id)-1])
	case strings.HasPrefix(id, "<"):
		return id[1 : len(id)-1]
	}
	return id
}
