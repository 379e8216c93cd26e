package nn

// Shape describes a network of ReLU hidden layers and a linear output.
type Shape struct {
	Inputs  int   `json:"inputs"`
	Hidden  []int `json:"hidden"`
	Outputs int   `json:"outputs"`
	// Dueling gives the last layer one more column, which [Backend.Duel] folds in.
	Dueling bool `json:"dueling,omitempty"`
}

// Layer is the size of one dense layer.
type Layer struct{ Inputs, Outputs int }

// Layers lists the layers from input to output. A network's flat parameters are,
// layer by layer, the Inputs x Outputs weights in row order and then the bias.
func (s Shape) Layers() []Layer {
	layers := make([]Layer, 0, len(s.Hidden)+1)
	inputs := s.Inputs
	for _, width := range s.Hidden {
		layers = append(layers, Layer{inputs, width})
		inputs = width
	}
	outputs := s.Outputs
	if s.Dueling {
		outputs++
	}
	return append(layers, Layer{inputs, outputs})
}

// Size is the number of parameters.
func (s Shape) Size() int {
	size := 0
	for _, layer := range s.Layers() {
		size += layer.size()
	}
	return size
}

func (l Layer) size() int { return (l.Inputs + 1) * l.Outputs }
