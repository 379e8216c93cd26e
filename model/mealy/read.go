package mealy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/model/dot"
)

// NoOutput names the output of a label with nothing after its slash.
const NoOutput = "(none)"

// Read reads a machine from a DOT file.
func Read(path string) (*Machine, error) {
	graph, err := dot.Read(path)
	if err != nil {
		return nil, err
	}
	return FromGraph(graph)
}

type labelled struct {
	dot.Edge
	input, output string
}

// FromGraph makes a machine of a graph whose edges are labelled input/output. Inputs and outputs
// are sorted and states numbered breadth first, so the order of a file's lines does not matter.
func FromGraph(g *dot.Graph) (*Machine, error) {
	leaving, err := edgesByState(g)
	if err != nil {
		return nil, err
	}
	m := &Machine{Source: g.Path}
	order, number := []int{g.Start}, map[int]int{g.Start: 0}
	for i := 0; i < len(order); i++ {
		m.States = append(m.States, g.States[order[i]].Name)
		for _, e := range leaving[order[i]] {
			m.Inputs, m.Outputs = append(m.Inputs, e.input), append(m.Outputs, e.output)
			if _, seen := number[e.To]; !seen {
				number[e.To], order = len(order), append(order, e.To)
			}
		}
	}
	slices.Sort(m.Inputs)
	slices.Sort(m.Outputs)
	m.Inputs, m.Outputs, m.Unreachable = slices.Compact(m.Inputs), slices.Compact(m.Outputs), len(g.States)-len(order)
	switch {
	case len(m.Inputs) == 0:
		return nil, fmt.Errorf("%s: no transition leaves the start state %q", g.Path, m.States[0])
	case len(order) > MaxStates || len(order)*len(m.Inputs) > MaxPairs:
		return nil, fmt.Errorf("%s: the machine has %d states and %d inputs; the limits are %d states, and %d for states times inputs",
			g.Path, len(order), len(m.Inputs), MaxStates, MaxPairs)
	}
	for _, state := range order {
		row := make([][]Move, len(m.Inputs))
		for _, e := range leaving[state] {
			input, _ := slices.BinarySearch(m.Inputs, e.input)
			output, _ := slices.BinarySearch(m.Outputs, e.output)
			row[input] = append(row[input], Move{output, number[e.To], e.Line})
		}
		m.Moves = append(m.Moves, row)
	}
	return m, nil
}

// edgesByState sorts each state's edges, and drops those that are written twice.
func edgesByState(g *dot.Graph) ([][]labelled, error) {
	leaving := make([][]labelled, len(g.States))
	for _, e := range g.Edges {
		input, output, found := strings.Cut(e.Label, "/")
		if input, output = strings.TrimSpace(input), strings.TrimSpace(output); !found || input == "" {
			return nil, g.Errorf(e, "the label %q is not of the form input/output", e.Label)
		}
		// Drawings often stack several transitions on one edge, which would pass for one long output.
		if strings.Contains(output, "/") && (strings.Contains(output, "\n") || strings.Contains(output, `\n`)) {
			return nil, g.Errorf(e, "the label %q has several transitions; give each an edge of its own", e.Label)
		}
		leaving[e.From] = append(leaving[e.From], labelled{e, input, cmp.Or(output, NoOutput)})
	}
	compare := func(a, b labelled) int {
		return cmp.Or(cmp.Compare(a.input, b.input), cmp.Compare(a.output, b.output), cmp.Compare(a.To, b.To))
	}
	for state, edges := range leaving {
		slices.SortStableFunc(edges, compare)
		leaving[state] = slices.CompactFunc(edges, func(a, b labelled) bool { return compare(a, b) == 0 })
	}
	return leaving, nil
}
