package controller

import (
	"cmp"
	"math"
	"slices"
)

// clamp counts a negative bound from the end and keeps it within the length, less what is to spare.
func clamp(bound, length, spare int) int {
	if bound < 0 {
		bound += length
	}
	return min(max(bound, -spare), length-spare)
}

func slice(c call) *value {
	x, starts, ends, axes, strides := same(c), c.list(1, "starts"), c.list(2, "ends"), c.list(3, "axes"), c.list(4, "steps")
	require(len(starts) <= len(x.shape), "it names too many axes")
	for i, start := range starts {
		axis, stride, spare := i, 1, 0
		if axes != nil {
			axis = within(axes[i], len(x.shape))
		}
		if strides != nil {
			stride = strides[i]
		}
		if stride < 0 {
			spare = 1
		}
		indices := sequence(max(clamp(start, x.shape[axis], spare), 0), clamp(ends[i], x.shape[axis], spare), stride)
		x = c.picked(x, axis, indices, len(indices))
	}
	return x
}

func split(c call) *value {
	x, axis, lengths, first := c.in[0], c.axis(0), c.list(1, "split"), 0
	for i, name := range c.Outputs {
		length := min((x.shape[axis]+len(c.Outputs)-1)/len(c.Outputs), x.shape[axis]-first)
		if lengths != nil {
			length = lengths[i]
		}
		require(length >= 0 && first+length <= x.shape[axis], "its parts are longer than the whole")
		c.values[name] = c.picked(x, axis, sequence(first, first+length, 1), length)
		first += length
	}
	return c.values[c.Outputs[0]]
}

func gather(c call) *value {
	x, indices, axis := c.in[0], c.in[1], c.axis(0)
	if indices.constant != nil {
		return c.picked(x, axis, c.list(1, "indices"), indices.shape...)
	}
	blocks, length, width := count(x.shape[:axis]), x.shape[axis], count(x.shape[axis+1:])
	c.spend(blocks * indices.size)
	return c.emit(slices.Concat(x.shape[:axis], indices.shape, x.shape[axis+1:]), func(r *Runner, out []float32) {
		for block := range blocks {
			for _, index := range r.at(indices) {
				if outside(index, length) {
					fill(out[:width], float32(math.NaN()))
				} else {
					copy(out[:width], r.at(x)[(block*length+(int(index)+length)%length)*width:])
				}
				out = out[width:]
			}
		}
	}, indices).asWhole(x.whole)
}

func gatherElements(c call) *value {
	x, indices, axis := c.in[0], c.in[1], c.axis(0)
	require(slices.Equal(x.shape[:axis], indices.shape[:axis]) && slices.Equal(x.shape[axis+1:], indices.shape[axis+1:]),
		"the shapes %v and %v differ", x.shape, indices.shape)
	length, width, block := x.shape[axis], count(x.shape[axis+1:]), count(indices.shape[axis:])
	return c.emit(indices.shape, func(r *Runner, out []float32) {
		for i, index := range r.at(indices) {
			if out[i] = float32(math.NaN()); !outside(index, length) {
				out[i] = r.at(x)[(i/block*length+(int(index)+length)%length)*width+i%width]
			}
		}
	}, x, indices).asWhole(x.whole)
}

// outside also holds for NaN.
func outside(index float32, length int) bool {
	return cmp.Less(index, -float32(length)) || index >= float32(length)
}

func fill(values []float32, x float32) {
	for i := range values {
		values[i] = x
	}
}
