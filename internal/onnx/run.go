package onnx

import (
	"errors"
	"fmt"
	"slices"
)

// Run computes a model's outputs. It knows the operators that a [Builder] writes,
// as opset 13 defines them.
func (m *Model) Run(inputs map[string]Tensor) ([]Tensor, error) {
	var given []Tensor
	for _, port := range m.Graph.Inputs {
		t, ok := inputs[port.Name]
		fits := port.Shape == nil || slices.EqualFunc(port.Shape, t.Shape, func(want, got int) bool { return want == Batch || want == got })
		if !ok || t.Type != port.Type || !fits || len(t.Data) != size(t.Shape) {
			return nil, fmt.Errorf("it needs the input %q, of %v and shape %v", port.Name, port.Type, port.Shape)
		}
		given = append(given, t)
	}
	room := memories.Get().(*memory)
	defer memories.Put(room)
	return (&scope{values: map[string]Tensor{}, memory: room}).run(m.Graph, given)
}

// scope holds a graph's values. A loop's body also sees those around it.
type scope struct {
	values map[string]Tensor
	outer  *scope
	memory *memory
}

func (s *scope) lookUp(name string) (Tensor, error) {
	for ; s != nil; s = s.outer {
		if t, ok := s.values[name]; ok {
			return t, nil
		}
	}
	return Tensor{}, fmt.Errorf("nothing computes %q", name)
}

// run returns copies of a graph's outputs, and frees all else that it computed.
func (s *scope) run(g Graph, inputs []Tensor) ([]Tensor, error) {
	defer s.memory.freeFrom(s.memory.used)
	clear(s.values)
	for _, constant := range g.Constants {
		s.values[constant.Name] = constant
	}
	for i, port := range g.Inputs {
		s.values[port.Name] = inputs[i]
	}
	for _, node := range g.Nodes {
		if err := s.apply(node); err != nil {
			return nil, fmt.Errorf("%s: %w", node.Op, err)
		}
	}
	outputs := make([]Tensor, len(g.Outputs))
	for i, port := range g.Outputs {
		var err error
		if outputs[i], err = s.lookUp(port.Name); err != nil {
			return nil, err
		}
		outputs[i].Data = slices.Clone(outputs[i].Data)
	}
	return outputs, nil
}

// Apply computes one of the operators that [Model.Run] knows. It panics on operands that do not suit it.
func Apply(op string, attributes Attributes, operands ...Tensor) Tensor {
	return operators[op](&memory{}, operands, attributes)
}

func (s *scope) apply(node Node) (err error) {
	// Operands that do not suit an operator make it index out of range. Catching that here
	// spares each one checks of its own.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its operands do not suit it: %v", cause)
		}
	}()
	in, out := make([]Tensor, len(node.Inputs)), []Tensor(nil)
	for i, name := range node.Inputs {
		if in[i], err = s.lookUp(name); err != nil {
			return err
		}
	}
	switch operator := operators[node.Op]; {
	case !Standard(node.Domain):
		return fmt.Errorf("the domain %q is not supported", node.Domain)
	case node.Op == "Loop":
		out, err = s.loop(node.Attributes["body"].(Graph), in)
	case node.Op == "TopK":
		out = topK(s.memory, in[0], in[1].ints()[0], node.Attributes.axis(in[0], -1))
	case operator != nil:
		out = []Tensor{operator(s.memory, in, node.Attributes)}
	default:
		return errors.New("this operator is not supported")
	}
	for i := 0; i < len(node.Outputs) && err == nil; i++ {
		s.values[node.Outputs[i]] = out[i]
	}
	return err
}

// loop takes the number of trips, a condition and the values that are carried along.
func (s *scope) loop(body Graph, in []Tensor) (carried []Tensor, err error) {
	trips := in[0].ints()[0]
	if carried = in[1:]; trips > MaxTrips {
		return nil, fmt.Errorf("it has more than %d trips", MaxTrips)
	}
	inner := &scope{values: make(map[string]Tensor, len(body.Nodes)), outer: s, memory: s.memory}
	for trip := 0; trip < trips && carried[0].Data[0] != 0; trip++ {
		if carried, err = inner.run(body, append([]Tensor{NewTensor(Int64, []int{trip})}, carried...)); err != nil {
			return nil, err
		}
	}
	return carried[1:], nil
}

func (a Attributes) int(name string, usual int) int {
	if value, ok := a[name]; ok {
		return value.(int)
	}
	return usual
}

func (a Attributes) axis(t Tensor, usual int) int { return wrap(a.int("axis", usual), len(t.Shape)) }

// wrap counts a negative position from the end.
func wrap(position, length int) int {
	if position < 0 {
		return position + length
	}
	return position
}
