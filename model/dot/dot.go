// Package dot reads and writes state machines in Graphviz's DOT language.
//
// An edge from the node __start0 points at the start state, accepting states have shape=doublecircle, and an
// edge's label is a symbol or, in a Mealy machine, "input/output".
package dot

import "fmt"

const (
	startNode      = "__start0"
	acceptingShape = "doublecircle"
)

// Graph is a state machine as a file draws it. It need be neither complete nor deterministic.
type Graph struct {
	Path   string  // the file it came from, for messages
	States []State // in the order of their first mention
	Start  int
	Edges  []Edge // in the file's order
}

// State is a node of the graph.
type State struct {
	Name      string
	Accepting bool
	// Open marks a state that is not known to accept or to reject. It is drawn with style=dashed.
	Open bool
}

// Edge is a transition between two indices of Graph.States.
type Edge struct {
	From, To int
	Label    string
	Line     int
}

// Errorf reports a problem at an edge's line.
func (g *Graph) Errorf(e Edge, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", g.Path, e.Line, fmt.Sprintf(format, args...))
}
