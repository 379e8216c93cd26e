package nn

import "fmt"

// Cached is implemented by a [Backend] that runs faster when its operands stay in a cache.
type Cached interface {
	// CacheSize is how many floats it is worth keeping in use at once.
	CacheSize() int
}

// Pass evaluates a network with its current parameters and holds the activations.
type Pass struct {
	backend Backend
	layers  []layerView
	dueling bool
	// outputs has a matrix for each layer, cut to the rows of the latest batch.
	// The last shares its memory with result, unless dueling.
	outputs []Matrix
	result  Matrix
	// sharedTerm is the shared inputs' part of the first layer. It grows on demand.
	sharedTerm Matrix
	// chunkRows is how many rows ForwardShared takes through all layers at a time.
	chunkRows int
}

// NewPass returns a pass for batches of up to maxRows rows.
func (n *Network) NewPass(maxRows int) *Pass {
	p := &Pass{backend: n.Backend(), layers: n.parameters.layers, dueling: n.shape.Dueling, chunkRows: maxRows}
	width := 0
	for _, layer := range p.layers {
		p.result = NewMatrix(p.backend, maxRows, layer.bias.Cols)
		p.outputs = append(p.outputs, p.result)
		width += layer.bias.Cols
	}
	if p.dueling {
		p.result = NewMatrix(p.backend, maxRows, n.shape.Outputs)
	}
	// Each chunk reads all the parameters again, which is cheap only if they stay cached.
	if cached, ok := p.backend.(Cached); ok && n.parameters.size < cached.CacheSize() {
		p.chunkRows = max(1, cached.CacheSize()/max(width, 1))
	}
	return p
}

// Forward returns the network's output for each row of x, valid until the next call.
func (p *Pass) Forward(x Matrix) Matrix {
	result := p.result.Slice(0, x.Rows)
	p.run(&result, &x, &p.layers[0])
	return result
}

// ForwardShared is Forward for candidates that have their first inputs in common. The
// rows of own fall into shared.Rows equal runs, and an input is a row of shared followed
// by a row from its run. The first layer sees each row of shared only once.
func (p *Pass) ForwardShared(shared, own Matrix) Matrix {
	result := p.result.Slice(0, own.Rows)
	if own.Rows == 0 {
		return result
	}
	if shared.Rows == 0 || own.Rows%shared.Rows != 0 {
		panic(fmt.Sprintf("nn: %d rows cannot share %d rows equally", own.Rows, shared.Rows))
	}
	weights, bias := p.layers[0].weights, p.layers[0].bias
	if p.sharedTerm.Rows < shared.Rows {
		p.sharedTerm = NewMatrix(p.backend, shared.Rows, bias.Cols)
	}
	p.backend.Dense(p.sharedTerm.Slice(0, shared.Rows), shared, weights.Slice(0, shared.Cols), bias, Linear)

	run := own.Rows / shared.Rows
	for first := 0; first < own.Rows; {
		// A chunk is some whole runs, or a piece of one.
		end := min(first+p.chunkRows/run*run, own.Rows)
		if run > p.chunkRows {
			end = min(first+p.chunkRows, (first/run+1)*run)
		}
		y, x := result.Slice(first, end), own.Slice(first, end)
		p.run(&y, &x, &layerView{
			weights: weights.Slice(shared.Cols, weights.Rows),
			bias:    p.sharedTerm.Slice(first/run, (end-1)/run+1),
		})
		first = end
	}
	return result
}

// run takes x through the network, with layer standing in for the first one.
func (p *Pass) run(result, x *Matrix, layer *layerView) {
	if p.outputs[0].Rows != result.Rows {
		for i := range p.outputs {
			p.outputs[i].Rows = result.Rows
		}
	}
	last := len(p.layers) - 1
	for i := range last {
		p.backend.Dense(p.outputs[i], *x, layer.weights, layer.bias, ReLU)
		x, layer = &p.outputs[i], &p.layers[i+1]
	}
	if !p.dueling {
		p.backend.Dense(*result, *x, layer.weights, layer.bias, Linear)
		return
	}
	p.backend.Dense(p.outputs[last], *x, layer.weights, layer.bias, Linear)
	p.backend.Duel(*result, p.outputs[last])
}
