package onnx

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
)

// Builder writes a graph from expressions over [Value].
type Builder struct {
	graph Graph
	// nodes is where operators go: the graph, or the body of a loop.
	nodes     *[]Node
	going     Value
	names     int
	constants map[[sha256.Size]byte]Value
}

// NewBuilder starts an empty graph.
func NewBuilder(name string) *Builder {
	b := &Builder{graph: Graph{Name: name}, constants: map[[sha256.Size]byte]Value{}}
	b.nodes = &b.graph.Nodes
	return b
}

func (b *Builder) fresh(stem string, kind Type) Value {
	b.names++
	return Value{b, fmt.Sprint(stem, "_", b.names), kind}
}

// Input declares an input, unless there is one of that name.
func (b *Builder) Input(name string, kind Type, shape ...int) Value {
	if !slices.ContainsFunc(b.graph.Inputs, func(p Port) bool { return p.Name == name }) {
		b.graph.Inputs = append(b.graph.Inputs, Port{name, kind, shape})
	}
	return Value{b, name, kind}
}

// Output declares a further output.
func (b *Builder) Output(name string, v Value, shape ...int) {
	b.graph.Nodes = append(b.graph.Nodes, Node{Op: "Identity", Inputs: []string{v.name}, Outputs: []string{name}})
	b.graph.Outputs = append(b.graph.Outputs, Port{name, v.kind, shape})
}

// Finish returns the graph, with this as its first output.
func (b *Builder) Finish(name string, v Value, shape ...int) Graph {
	further := b.graph.Outputs
	b.graph.Outputs = nil
	b.Output(name, v, shape...)
	b.graph.Outputs = append(b.graph.Outputs, further...)
	b.graph.Nodes = b.graph.prune(map[string]bool{})
	return b.graph
}

// prune returns the nodes that the outputs need, and drops the other constants, of which runtimes warn.
func (g *Graph) prune(needed map[string]bool) (nodes []Node) {
	for _, port := range g.Outputs {
		needed[port.Name] = true
	}
	for _, node := range slices.Backward(g.Nodes) {
		if !slices.ContainsFunc(node.Outputs, func(name string) bool { return needed[name] }) {
			continue
		}
		if body, ok := node.Attributes["body"].(Graph); ok {
			body.Nodes = body.prune(needed)
			node.Attributes["body"] = body
		}
		for _, name := range node.Inputs {
			needed[name] = true
		}
		nodes = append(nodes, node)
	}
	g.Constants = slices.DeleteFunc(g.Constants, func(t Tensor) bool { return !needed[t.Name] })
	slices.Reverse(nodes)
	return nodes
}

// Constant adds a tensor. Equal ones are stored once.
func Constant[N numeric.Number](b *Builder, kind Type, values []N, shape ...int) Value {
	t := NewTensor(kind, values, shape...)
	key := sha256.Sum256(t.Marshal())
	if _, known := b.constants[key]; !known {
		b.constants[key] = b.fresh("constant", kind)
		t.Name = b.constants[key].name
		b.graph.Constants = append(b.graph.Constants, t)
	}
	return b.constants[key]
}

// Vector adds a constant of one dimension.
func Vector[N numeric.Number](b *Builder, kind Type, values ...N) Value {
	return Constant(b, kind, values, len(values))
}

// Scalar adds a constant of no dimension.
func (b *Builder) Scalar(kind Type, value float64) Value { return Constant(b, kind, []float64{value}) }

// Loop passes values through body as often as the scalar trips says, or until body calls
// [Builder.While] with a scalar that does not hold. Their shapes may change.
func (b *Builder) Loop(trips Value, carried []Value, body func(trip Value, carried []Value) []Value) []Value {
	trip, going := b.fresh("trip", Int64), b.fresh("going", Bool)
	inner := Graph{Name: b.fresh("body", 0).name, Inputs: []Port{{trip.name, Int64, []int{}}, {going.name, Bool, []int{}}}}
	node := Node{Op: "Loop", Inputs: []string{trips.name, b.Scalar(Bool, 1).name}}
	var before, after []Value
	for i, v := range carried {
		before, after = append(before, b.fresh("carried", v.kind)), append(after, b.fresh("Loop", v.kind))
		inner.Inputs = append(inner.Inputs, Port{Name: before[i].name, Type: v.kind})
		node.Inputs, node.Outputs = append(node.Inputs, v.name), append(node.Outputs, after[i].name)
	}
	outer, outerGoing := b.nodes, b.going
	b.nodes, b.going = &inner.Nodes, going
	results := body(trip, before)
	for _, v := range append([]Value{b.going}, results...) {
		inner.Outputs = append(inner.Outputs, Port{Name: v.op("Identity", nil).name, Type: v.kind})
	}
	node.Attributes = Attributes{"body": inner}
	b.nodes, b.going, *outer = outer, outerGoing, append(*outer, node)
	return after
}

// While sets the condition on which the loop that is being built makes another trip.
func (b *Builder) While(condition Value) { b.going = condition }
