package agent

import (
	"math"

	"github.com/gauntlet/gauntlet/policy"
)

// draw picks the step for one row of a batch: a failure, a recent step, one since the system
// last changed, or any.
func (m *modeller) draw(row int) []float32 {
	const lately = 100
	held, within := m.steps.Len(), m.steps.Len()
	switch batch := m.config.Batch; {
	case row < batch/24 && row < m.failures.Len():
		return m.failures.Row(m.Random.IntN(m.failures.Len()))
	case row < batch/8:
		within = min(held, lately)
	case row%2 == 0:
		within = min(held, max(m.Current, lately))
	}
	return m.steps.Row((m.Latest - m.Random.IntN(within) + held) % held)
}

func (m *modeller) update() error {
	w, backend := m.world, m.setup.Backend
	for i := range m.batch {
		m.batch[i] = m.layout.view(m.draw(i))
		m.batch[i].locate(m.point, m.change, w.Margin)
		w.Normalizer.Apply(m.inputs.row(i), m.point)
		copy(m.inputs.row(i)[len(m.point):], m.batch[i].action)
	}
	backend.Upload(m.inputs.Matrix, m.inputs.host)
	backend.Download(m.outputs, m.trainer.Forward(m.inputs.Matrix))
	clear(m.gradient.host)
	var marginError, loss float32
	for i := range m.batch {
		marginError += m.differentiate(m.gradient.row(i), m.outputs[i*m.gradient.Cols:], &m.batch[i])
	}
	for _, slope := range m.gradient.host {
		loss += slope * slope
	}
	backend.Upload(m.gradient.Matrix, m.gradient.host)
	m.trainer.Backward(m.gradient.Matrix)
	m.trainer.Step()
	m.average.Update()

	rows, unit := float32(len(m.batch)), w.Units[len(m.point)-1]
	w.Blur += (max(marginError/rows, leastBlur)*unit - w.Blur) / 50
	return m.Progress.count(float64((loss + marginError) / rows))
}

// differentiate writes the gradient of one step's log-likelihood, and returns the size
// of the error in its margin.
func (m *modeller) differentiate(gradient, outputs []float32, t *transition) (marginError float32) {
	w, last := m.world, len(m.point)-1
	for i, occurred := range t.outcome {
		gradient[i] = flush(policy.Sigmoid(outputs[i]) - occurred)
	}
	gradient, outputs = gradient[len(t.outcome):], outputs[len(t.outcome):]
	t.locate(m.point, m.change, w.Margin)
	// Errors beyond a typical change pull no harder, so that jumps do not drown the rest.
	regress := func(output, value int) float32 {
		miss := outputs[output] - m.change[value]/w.Units[value]
		gradient[output] = min(max(miss, -1), 1)
		return float32(math.Abs(float64(miss)))
	}
	if !w.Stepwise() {
		for i := range m.change {
			marginError = regress(i, i)
		}
		return marginError
	}
	move := findMove(w.Moves, t.change, m.Stepwise)
	if move < 0 {
		return 0
	}
	policy.Softmax(gradient[:len(w.Moves)], outputs)
	gradient[move]--
	for i := range w.Moves {
		gradient[i] = flush(gradient[i])
	}
	return regress(policy.MaxMoves+move, last)
}

// flush drops a slope so small that its square would be subnormal, which is slow to compute with.
func flush(slope float32) float32 {
	if -1e-9 < slope && slope < 1e-9 {
		return 0
	}
	return slope
}
