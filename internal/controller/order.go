package controller

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/onnx"
)

// needed returns the nodes that an output depends on, each after those that it reads.
func needed(g onnx.Graph, output string) ([]onnx.Node, error) {
	makers := map[string]int{}
	for i, node := range g.Nodes {
		for _, name := range node.Outputs {
			if _, twice := makers[name]; twice {
				return nil, fmt.Errorf("it computes %q twice", name)
			}
			if name != "" {
				makers[name] = i
			}
		}
	}
	var order []onnx.Node
	entered, done := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	var visit func(name string) error
	visit = func(name string) error {
		i, made := makers[name]
		if !made || done[i] {
			return nil
		}
		if entered[i] {
			return fmt.Errorf("its graph has a cycle through %q", name)
		}
		entered[i] = true
		for _, input := range g.Nodes[i].Inputs {
			if err := visit(input); err != nil {
				return err
			}
		}
		done[i], order = true, append(order, g.Nodes[i])
		return nil
	}
	err := visit(output)
	return order, err
}

// supported names at once the operators that are not, up to a few.
func supported(nodes []onnx.Node) error {
	var unknown []string
	for _, node := range nodes {
		name := node.Op
		if !onnx.Standard(node.Domain) {
			name = node.Domain + "." + name
		}
		if quoted := strconv.Quote(name); operatorFor(name) == nil && len(unknown) < 8 && !slices.Contains(unknown, quoted) {
			unknown = append(unknown, quoted)
		}
	}
	if unknown == nil {
		return nil
	}
	return fmt.Errorf("it uses %s, which Gauntlet does not run; run the network in your own program, behind the process protocol (system.kind: process)",
		strings.Join(unknown, ", "))
}
