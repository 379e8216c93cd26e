package policy

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
)

// The bounds on one pass of a preview: its rows, and the numbers that they take in all layers.
const previewRows, previewFloats = 8192, 1 << 25

// preview predicts for a group of lanes in one pass, when the first of them asks.
type preview struct {
	states []env.State
	// cursor is the lane that asked last, and group the one that outputs is for, or −1.
	cursor, group int

	lanes           int
	pass            *nn.Pass
	shared, own     nn.Matrix
	inputs, outputs []float32
}

// Preview says which states the next actions will be for, so that they can share one pass
// and its transfers. Neither they nor the weights may change before Preview(nil).
// It has no effect where it would not pay, and none on the CPU kernels' results.
func (p *Predictor) Preview(states []env.State) {
	if p.preview == nil && len(states) > 1 {
		p.preview = p.newPreview(len(states))
	}
	if v := p.preview; v != nil && v.pass != nil {
		v.states, v.cursor, v.group = states, 0, -1
	}
}

func (p *Predictor) newPreview(lanes int) *preview {
	backend, shape, each, units := p.Network.Backend(), p.Network.Shape(), max(p.own.Rows, 1), 0
	for _, layer := range shape.Layers() {
		units += layer.Outputs
	}
	v := &preview{lanes: min(lanes, min(previewRows, previewFloats/units)/each)}
	cached, local := backend.(nn.Cached)
	// Real-valued candidates are drawn lane by lane, between the generator's other uses.
	if v.lanes < 2 || local && shape.Size() < cached.CacheSize() || p.Head == Features && !p.spec.Actions.Finite() {
		return v
	}
	v.pass, v.shared = p.Network.NewPass(v.lanes*each), nn.NewMatrix(backend, v.lanes, p.state.Cols)
	v.inputs, v.outputs = make([]float32, v.shared.Size()), make([]float32, v.lanes*len(p.outputs))
	if p.Head == Features {
		v.own = nn.NewMatrix(backend, v.lanes*each, p.candidates.Width)
		backend.Upload(v.own, slices.Repeat(p.candidates.table, v.lanes))
	}
	return v
}

// previewed returns what predict would, or nil if the state was not announced.
func (p *Predictor) previewed(state *env.State) []float32 {
	v := p.preview
	if v == nil {
		return nil
	}
	for v.cursor < len(v.states) && &v.states[v.cursor] != state {
		v.cursor++
	}
	if v.cursor == len(v.states) {
		return nil
	}
	if group := v.cursor / v.lanes; group != v.group {
		v.group = group
		p.predictGroup(v.states[group*v.lanes : min((group+1)*v.lanes, len(v.states))])
	}
	all := v.outputs[v.cursor%v.lanes*len(p.outputs):][:len(p.outputs)]
	if p.Head != Features {
		return all
	}
	p.candidates.Draw(state.Mask, p.limit, nil)
	for position, action := range p.candidates.indices {
		copy(p.outputs[position*p.Outputs:][:p.Outputs], all[action*p.Outputs:])
	}
	return p.outputs[:p.candidates.Len()*p.Outputs]
}

// predictGroup scores every action, legal or not, so that all lanes have as many rows.
func (p *Predictor) predictGroup(states []env.State) {
	v, backend := p.preview, p.Network.Backend()
	shared := v.shared.Slice(0, len(states))
	for i := range states {
		row := v.inputs[i*shared.Cols:]
		p.Flatten(row, &states[i])
		p.Normalizer.Apply(row, row)
	}
	backend.Upload(shared, v.inputs[:shared.Size()])
	if outputs := v.outputs[:len(states)*len(p.outputs)]; p.Head == Features {
		backend.Download(outputs, v.pass.ForwardShared(shared, v.own.Slice(0, len(states)*p.limit)))
	} else {
		backend.Download(outputs, v.pass.Forward(shared))
	}
}
