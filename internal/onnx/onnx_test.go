package onnx

import (
	"slices"
	"strings"
	"testing"
)

// doubling doubles each row's first number three times, and appends every result.
func doubling() *Model {
	b := NewBuilder("doubling")
	grown := b.Loop(b.Scalar(Int64, 9), []Value{b.Input("x", Float, Batch, 1)}, func(trip Value, carried []Value) []Value {
		b.While(trip.Less(2))
		return []Value{carried[0].Concat(1, carried[0].Slice(1, -1, End).Mul(2))}
	})
	return &Model{Opset: Opset, Metadata: map[string]string{"about": "twos"}, Graph: b.Finish("y", grown[0], Batch, 4)}
}

func TestAModelComputesTheSameOnceReadBack(t *testing.T) {
	model, err := Unmarshal(doubling().Marshal())
	if err != nil {
		t.Fatal(err)
	}
	out, err := model.Run(map[string]Tensor{"x": NewTensor(Float, []int{1, 3}, 2, 1)})
	if err != nil || !slices.Equal(out[0].Data, []float64{1, 2, 4, 8, 3, 6, 12, 24}) || model.Metadata["about"] != "twos" {
		t.Errorf("got %v, %v", out, err)
	}
	if _, err := model.Run(map[string]Tensor{"x": NewTensor(Float, []int{1, 3}, 1, 2)}); err == nil {
		t.Error("an input of the wrong shape was accepted")
	}
}

func TestBadModelsAreRefused(t *testing.T) {
	model := doubling()
	model.Metadata = nil
	file := model.Marshal()
	for length := range file {
		if _, err := Unmarshal(file[:length]); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", length, len(file))
		}
	}
	for want, spoil := range map[string]func(g *Graph){
		"nested more than": func(g *Graph) {
			for range MaxNesting {
				g.Nodes = []Node{{Op: "Loop", Attributes: Attributes{"body": *g}}}
			}
		},
		"must have at most":          func(g *Graph) { g.Constants[0].Shape = []int{1 << 20, 1 << 20} },
		"does not hold the elements": func(g *Graph) { g.Constants[0].Shape = []int{5} },
		"Conv: this operator is not": func(g *Graph) { g.Nodes[1].Op = "Conv" },
		"operands do not suit":       func(g *Graph) { g.Nodes[1].Op = "MatMul" },
		"nothing computes":           func(g *Graph) { g.Nodes = g.Nodes[1:] },
	} {
		model := doubling()
		spoil(&model.Graph)
		model, err := Unmarshal(model.Marshal())
		if err == nil {
			_, err = model.Run(map[string]Tensor{"x": NewTensor(Float, []int{1}, 1, 1)})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
