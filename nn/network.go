package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Network is a set of parameters on a back end. A [Pass] evaluates it and a
// [Trainer] changes it.
type Network struct {
	shape      Shape
	parameters store
}

// NewNetwork returns a network whose parameters are all zero.
func NewNetwork(backend Backend, shape Shape) *Network {
	shape.Hidden = slices.Clone(shape.Hidden)
	return &Network{shape: shape, parameters: newStore(backend, shape)}
}

// Shape returns the network's shape, whose Hidden the caller must not change.
func (n *Network) Shape() Shape { return n.shape }

// Backend returns the back end that holds the network.
func (n *Network) Backend() Backend { return n.parameters.backend }

// Randomize draws each layer's parameters uniformly within ±1/√inputs, as PyTorch does.
func (n *Network) Randomize(random *rand.Rand) {
	flat := make([]float32, 0, n.parameters.size)
	for _, layer := range n.shape.Layers() {
		bound := 1 / math.Sqrt(float64(max(layer.Inputs, 1)))
		for range layer.size() {
			flat = append(flat, float32(bound*(2*random.Float64()-1)))
		}
	}
	n.parameters.upload(flat)
}

// Parameters returns a copy of the parameters, laid out as [Shape.Layers] says.
func (n *Network) Parameters() []float32 { return n.parameters.download() }

// SetParameters is the inverse of [Network.Parameters].
func (n *Network) SetParameters(parameters []float32) error {
	if len(parameters) != n.parameters.size {
		return fmt.Errorf("got %d parameters for a network of %d", len(parameters), n.parameters.size)
	}
	n.parameters.upload(parameters)
	return nil
}

// CopyFrom takes the parameters of a network of the same shape on the same device.
func (n *Network) CopyFrom(other *Network) {
	a, b := n.shape, other.shape
	if a.Inputs != b.Inputs || a.Outputs != b.Outputs || a.Dueling != b.Dueling || !slices.Equal(a.Hidden, b.Hidden) {
		panic(fmt.Sprintf("nn: copy from shape %+v to shape %+v", b, a))
	}
	n.Backend().Copy(n.parameters.all, other.parameters.all)
}
