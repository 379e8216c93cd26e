package controller

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

type compiler struct {
	Network
	opset   int
	stored  map[string]onnx.Tensor
	values  map[string]*value
	readers map[string]int
	spent   int
}

// call is a node that is being compiled. An operand that was left out is nil.
type call struct {
	*compiler
	onnx.Node
	in []*value
}

// An operator returns its node's first output. It panics on operands that do not suit it.
type operator func(c call) *value

func tables() []map[string]operator {
	return []map[string]operator{elementwise, layouts, reductions, layers}
}

func operatorFor(name string) operator {
	for _, table := range tables() {
		if found := table[name]; found != nil {
			return found
		}
	}
	return nil
}

// Compile prepares the output of that name, or without a name the one called action or actions, or else the first.
func Compile(model *onnx.Model, output string) (_ *Network, err error) {
	g := model.Graph
	var names []string
	for _, port := range g.Outputs {
		names = append(names, port.Name)
	}
	usual := max(slices.Index(names, "action"), slices.Index(names, "actions"), 0)
	if output = cmp.Or(output, names[usual]); !slices.Contains(names, output) {
		return nil, fmt.Errorf("it has no output %q, only %q", output, names[:min(len(names), 16)])
	}
	nodes, err := needed(g, output)
	if err = cmp.Or(err, supported(nodes)); err != nil {
		return nil, err
	}
	c := &compiler{opset: model.Opset, stored: map[string]onnx.Tensor{}, values: map[string]*value{}, readers: map[string]int{output: 1}}
	for _, t := range g.Constants {
		c.stored[t.Name] = t
	}
	for _, node := range nodes {
		for _, name := range node.Inputs {
			c.readers[name]++
		}
	}
	// As in package onnx, catching what unsuitable operands cause spares each operator checks of its own.
	where := "its inputs"
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %v", where, cause)
		}
	}()
	c.declare(g.Inputs)
	for _, node := range nodes {
		where = fmt.Sprintf("the %s that computes %q", node.Op, node.Outputs[0])
		c.apply(node)
	}
	where = "its output"
	c.result = c.lookUp(output)
	require(c.result.constant == nil, "it does not depend on the input")
	require(c.result.size > 0, "it is empty")
	network := c.Network
	network.Outputs, network.Whole = c.result.size, c.result.whole
	// No step's positions depend on the input, so one run that passes shows that all will.
	network.NewRunner().Run(make([]float64, network.Inputs))
	return &network, nil
}

func require(holds bool, format string, arguments ...any) {
	if !holds {
		panic(fmt.Sprintf(format, arguments...))
	}
}

// declare puts the inputs at the start of memory. Old exporters list the weights among them.
func (c *compiler) declare(ports []onnx.Port) {
	for _, port := range ports {
		if _, weight := c.stored[port.Name]; weight {
			continue
		}
		require(port.Shape != nil, "%q has no shape", port.Name)
		shape := slices.Clone(port.Shape)
		for i, length := range shape {
			if length <= 0 {
				require(i == 0, "only the first dimension of %q may be left open", port.Name)
				shape[i] = 1
			}
		}
		if port.Name == "mask" && port.Type == onnx.Bool {
			// An exported policy asks which actions are legal, and to a controller all are.
			c.values[port.Name] = c.expanded(scalar(1).asWhole(true), shape)
			continue
		}
		c.values[port.Name] = c.variable(shape).asWhole(isWhole(port.Type))
		c.Inputs = c.memory
		require(c.Inputs <= MaxInputs, "they hold more than %d numbers", MaxInputs)
	}
}

func (c *compiler) apply(node onnx.Node) {
	in := make([]*value, len(node.Inputs))
	for i, name := range node.Inputs {
		if name != "" {
			in[i] = c.lookUp(name)
		}
	}
	c.values[node.Outputs[0]] = operatorFor(node.Op)(call{c, node, in})
}

func (c *compiler) lookUp(name string) *value {
	if c.values[name] == nil {
		t, ok := c.stored[name]
		require(ok, "nothing computes %q", name)
		c.values[name] = c.tensor(t)
	}
	return c.values[name]
}

func (c *compiler) tensor(t onnx.Tensor) *value {
	require(len(t.Shape) <= MaxRank, "a tensor has more than %d dimensions", MaxRank)
	c.spend(len(t.Data))
	v := &value{shape: t.Shape, size: len(t.Data), constant: make([]float32, len(t.Data)), whole: isWhole(t.Type)}
	numeric.Convert(v.constant, t.Data)
	return v
}

func isWhole(kind onnx.Type) bool { return kind != onnx.Float && kind != onnx.Double }

func scalar(x float32) *value { return &value{size: 1, constant: []float32{x}} }

// spend bounds memory and time alike.
func (c *compiler) spend(values int) {
	c.spent += values
	require(c.spent <= MaxValues, "the network needs more than %d values", MaxValues)
}

func count(shape []int) int {
	require(len(shape) <= MaxRank, "a tensor has more than %d dimensions", MaxRank)
	size, bound := 1, 1
	for _, length := range shape {
		size, bound = size*length, bound*max(length, 1)
		require(length >= 0 && length <= maxComputed && bound <= maxComputed, "the shape %v is not one of at most %d values", shape, maxComputed)
	}
	return size
}

func (c *compiler) variable(shape []int) *value {
	v := &value{shape: shape, size: count(shape), offset: c.memory}
	c.spend(v.size)
	c.memory += v.size
	return v
}

// emit returns what compute writes: at once if the operands are constants, and otherwise in each run.
func (c *compiler) emit(shape []int, compute func(r *Runner, out []float32), operands ...*value) *value {
	if slices.ContainsFunc(operands, func(v *value) bool { return v.constant == nil }) {
		v := c.variable(shape)
		c.steps = append(c.steps, func(r *Runner) { compute(r, r.at(v)) })
		return v
	}
	c.spend(count(shape))
	v := &value{shape: shape, size: count(shape), constant: make([]float32, count(shape))}
	compute(nil, v.constant)
	return v
}

func (v *value) asWhole(whole bool) *value {
	v.whole = whole
	return v
}

func attribute[T any](c call, name string, usual T) T {
	given, present := c.Attributes[name]
	if !present {
		return usual
	}
	typed, ok := given.(T)
	require(ok, "its attribute %s is of the wrong kind", name)
	return typed
}

func (c call) operand(i int) *value {
	if i < len(c.in) {
		return c.in[i]
	}
	return nil
}

// list reads whole numbers that newer opsets give as an operand and older ones as an attribute.
func (c call) list(i int, name string) []int {
	v := c.operand(i)
	if v == nil {
		return slices.Clone(attribute[[]int](c, name, nil))
	}
	require(v.constant != nil, "its %s must not depend on the input", name)
	c.spend(v.size)
	numbers := make([]int, v.size)
	for i, x := range v.constant {
		numbers[i] = int(min(max(x, -1<<30), 1<<30))
	}
	return numbers
}

func (c call) axis(usual int) int { return within(attribute(c, "axis", usual), len(c.in[0].shape)) }

// within counts a negative position from the end.
func within(position, length int) int {
	require(position >= -length && position < length, "%d is no position among %d", position, length)
	return (position + length) % length
}
