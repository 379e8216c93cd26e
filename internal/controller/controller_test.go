package controller

import (
	encoding "encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/internal/protobuf"
)

func node(op, output string, inputs ...string) onnx.Node {
	return onnx.Node{Op: op, Inputs: inputs, Outputs: []string{output}}
}

func named(name string, kind onnx.Type, values []float64, shape ...int) onnx.Tensor {
	t := onnx.NewTensor(kind, values, shape...)
	t.Name = name
	return t
}

// small computes relu(a + 1, 2a − b).
func small() *onnx.Model {
	return &onnx.Model{Opset: onnx.Opset, Graph: onnx.Graph{
		Inputs:    []onnx.Port{{Name: "x", Type: onnx.Float, Shape: []int{onnx.Batch, 2}}},
		Outputs:   []onnx.Port{{Name: "y"}},
		Constants: []onnx.Tensor{named("w", onnx.Float, []float64{1, 2, 0, -1}, 2, 2), named("b", onnx.Float, []float64{1, 0}, 2)},
		Nodes:     []onnx.Node{node("MatMul", "p", "x", "w"), node("Add", "s", "p", "b"), node("Relu", "y", "s")},
	}}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAValueWithTwoReadersIsNotFusedAway(t *testing.T) {
	model := small()
	model.Graph.Nodes = append(model.Graph.Nodes, node("Concat", "actions", "p", "s", "y"), node("Conv", "unused", "x"))
	model.Graph.Outputs = append(model.Graph.Outputs, onnx.Port{Name: "actions"})
	slices.Reverse(model.Graph.Nodes)
	for output, want := range map[string][]float32{"y": {2, 0}, "": {1, -3, 2, -3, 2, 0}} {
		network, err := Compile(model, output)
		if err != nil {
			t.Fatal(err)
		}
		if got := network.NewRunner().Run([]float64{1, 5}); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestBadGraphsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(g *onnx.Graph){
		`"Conv", "LSTM", which Gauntlet does not run; run the network in your own program, behind the process protocol`: func(g *onnx.Graph) {
			g.Nodes[0].Op, g.Nodes[2].Op = "Conv", "LSTM"
		},
		`"com.microsoft.Relu"`:       func(g *onnx.Graph) { g.Nodes[2].Domain = "com.microsoft" },
		"a cycle through":            func(g *onnx.Graph) { g.Nodes[0].Inputs[0] = "y" },
		`computes "p" twice`:         func(g *onnx.Graph) { g.Nodes[1].Outputs[0] = "p" },
		`nothing computes "w"`:       func(g *onnx.Graph) { g.Constants = g.Constants[1:] },
		"cannot be multiplied":       func(g *onnx.Graph) { g.Inputs[0].Shape[1] = 3 },
		"only the first dimension":   func(g *onnx.Graph) { g.Inputs[0].Shape[1] = onnx.Batch },
		"more than 65536 numbers":    func(g *onnx.Graph) { g.Inputs[0].Shape[1] = 1 << 20 },
		"does not depend on the inp": func(g *onnx.Graph) { g.Nodes[0].Inputs[0] = "w" },
		"is not one of at most": func(g *onnx.Graph) {
			g.Constants[1], g.Nodes[1].Op = named("b", onnx.Int64, []float64{1 << 20, 1 << 20, 2}, 3), "Expand"
		},
	} {
		model := small()
		spoil(&model.Graph)
		_, err := Compile(model, "")
		wantError(t, err, want)
	}
	_, err := Compile(small(), "z")
	wantError(t, err, `no output "z", only ["y"]`)
}

// withWeightsIn is small with its bias in another file.
func withWeightsIn(location string) []byte {
	type message = protobuf.Message
	bias := message{}.Int(1, 2).Int(2, 1).Text(8, "b").Bytes(13, message{}.Text(1, "location").Text(2, location))
	var file message
	for field := range message(small().Marshal()).Fields() {
		if field.Number == 7 {
			field.Bytes = slices.Clone(field.Bytes).Bytes(5, bias)
		}
		file = file.Bytes(field.Number, field.Bytes)
	}
	return file
}

func TestWeightsBesideTheModel(t *testing.T) {
	outer := t.TempDir()
	path := filepath.Join(outer, "inner", "m.onnx")
	write := func(name string, data []byte) {
		if err := os.WriteFile(filepath.Join(outer, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Mkdir(filepath.Dir(path), 0o700)
	write("inner/m.onnx", withWeightsIn("m.data"))
	digests := map[string]bool{}
	for _, bias := range []float32{3, 4} {
		data, _ := encoding.Append(nil, encoding.LittleEndian, []float32{bias, 0})
		write("inner/m.data", data)
		network, err := Load(path, "")
		if err != nil || network.NewRunner().Run([]float64{0, 0})[0] != bias || digests[network.Digest] {
			t.Fatalf("got %+v, %v", network, err)
		}
		digests[network.Digest] = true
	}
	write("outside", make([]byte, 8))
	write("inner/short", make([]byte, 7))
	_ = os.Symlink(filepath.Join("..", "outside"), filepath.Join(outer, "inner", "link"))
	for _, location := range []string{"../outside", filepath.Join(outer, "outside"), "link", "missing", "short", "."} {
		write("inner/m.onnx", withWeightsIn(location))
		_, err := Load(path, "")
		wantError(t, err, "must lie in the same folder")
	}
	_ = os.Truncate(path, MaxBytes+1)
	_, err := Load(path, "")
	wantError(t, err, "larger than 128 MiB")
}

func TestWiring(t *testing.T) {
	network, _ := Compile(small(), "")
	plant := &env.Spec{Observation: []env.Field{{Name: "a"}, {Name: "b"}}, Measurements: []env.Field{{Name: "c"}}}
	choice, box := env.Actions{Names: []string{"l", "r"}}, env.Actions{Box: []env.Field{{Min: -9, Max: 9}, {Min: 2, Max: 4}}}
	versions := map[string]bool{}
	for _, c := range []struct {
		Config
		controls env.Actions
		want     string
	}{
		{Config{}, box, "{0 [2 2]}"},
		{Config{Inputs: []string{"c", "a"}}, choice, "{1 []}"},
		{Config{Smallest: true}, choice, "{1 []}"},
		{Config{Mean: []float64{-5, 0}, Scale: []float64{2, 2}}, box, "{0 [4 3.5]}"},
		{Config{Clip: 0.5, Squashed: true}, box, "{0 [9 3.5]}"},
		{Config{Inputs: []string{"a"}}, box, "inputs: the network takes 2 numbers, not 1"},
		{Config{Inputs: []string{"a", "C"}}, box, `inputs.1: the system reports no "C"; did you mean "c"?`},
		{Config{Mean: []float64{1}}, box, "mean: needs 2"},
		{Config{Smallest: true}, box, "smallest: applies only"},
		{Config{Squashed: true}, choice, "squashed: applies only"},
		{Config{}, env.Actions{Names: []string{"l", "m", "r"}}, "output: the network must give 3 scores"},
	} {
		wired, err := c.Wire(network, plant, c.controls)
		if err != nil {
			wantError(t, err, c.want)
			continue
		}
		action, err := wired.Decide([]float64{1, 5, 7})
		if got := fmt.Sprintf("{%d %v}", action.Index, action.Vector); err != nil || got != c.want || versions[wired.Version] {
			t.Errorf("%+v: got %s, %v, version %s", c, got, err, wired.Version)
		}
		versions[wired.Version] = true
	}
	model := small()
	model.Graph.Nodes[2].Op = "Log"
	network, _ = Compile(model, "")
	for _, controls := range []env.Actions{choice, box} {
		wired, _ := Config{}.Wire(network, plant, controls)
		_, err := wired.Decide([]float64{1, 5, 7})
		wantError(t, err, "not finite")
	}
}

func TestTanh(t *testing.T) {
	for x := -12.0; x < 12; x += 0.001 {
		if math.Abs(tanh(x)-math.Tanh(x)) > 1e-9*math.Abs(x) {
			t.Fatalf("tanh(%v) is %v", x, tanh(x))
		}
	}
}

// FuzzFiles wants a network that runs, or an error. Its seeds apply every operator to arbitrary operands.
func FuzzFiles(f *testing.F) {
	random, operands := rand.New(rand.NewPCG(1, 1)), []string{"x", "p", "s", "w", "b", "i", ""}
	var ops []string
	for _, table := range tables() {
		for op := range table {
			ops = append(ops, op)
		}
	}
	slices.Sort(ops)
	for _, op := range slices.Repeat(ops, 4) {
		model := small()
		last := node(op, "y", "s")
		for range random.IntN(5) {
			last.Inputs = append(last.Inputs, operands[random.IntN(len(operands))])
		}
		last.Attributes = onnx.Attributes{"axis": random.IntN(4) - 2}
		model.Graph.Nodes[2], model.Graph.Constants = last, append(model.Graph.Constants, named("i", onnx.Int64, []float64{1}, 1))
		f.Add(model.Marshal())
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		model, err := onnx.Unmarshal(file)
		if err != nil {
			return
		}
		network, err := Compile(model, "")
		if err != nil {
			return
		}
		for _, x := range []float64{-1, 1, 1e30, math.NaN(), math.Inf(-1)} {
			if got := network.NewRunner().Run(slices.Repeat([]float64{x}, network.Inputs)); len(got) != network.Outputs {
				t.Fatalf("got %v", got)
			}
		}
	})
}
