package nn

// alignment is one cache line of floats. A vector load across two lines costs double.
const alignment = 16

// store holds one number for each parameter of a shape in a single buffer, so that
// one operation copies or optimises them all. The gaps between its parts stay zero.
type store struct {
	backend Backend
	all     Matrix
	layers  []layerView
	size    int // without the gaps
}

type layerView struct{ weights, bias Matrix }

func newStore(backend Backend, shape Shape) store {
	end := 0
	place := func(rows, cols int) Matrix {
		m := Matrix{Offset: end, Rows: rows, Cols: cols}
		end += (m.Size() + alignment - 1) / alignment * alignment
		return m
	}
	var layers []layerView
	for _, layer := range shape.Layers() {
		layers = append(layers, layerView{place(layer.Inputs, layer.Outputs), place(1, layer.Outputs)})
	}
	all := NewMatrix(backend, 1, end)
	for i := range layers {
		layers[i].weights.Buffer, layers[i].bias.Buffer = all.Buffer, all.Buffer
	}
	return store{backend: backend, all: all, layers: layers, size: shape.Size()}
}

func (s *store) download() []float32 {
	flat := make([]float32, s.size)
	s.pair(flat, func(part Matrix, values []float32) { s.backend.Download(values, part) })
	return flat
}

func (s *store) upload(flat []float32) { s.pair(flat, s.backend.Upload) }

// pair visits each part with its stretch of the flat layout.
func (s *store) pair(flat []float32, visit func(part Matrix, values []float32)) {
	for _, layer := range s.layers {
		for _, part := range [...]Matrix{layer.weights, layer.bias} {
			visit(part, flat[:part.Size()])
			flat = flat[part.Size():]
		}
	}
}
