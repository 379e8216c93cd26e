package nntest

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

// referenceProduct returns the elements of the product of left, rows x depth, and right, depth x cols.
func referenceProduct(rows, depth, cols int, left, right func(i, j int) float64) func(i, j int) float64 {
	factors, sums := make([]float64, cols), make([]float64, rows*cols)
	for k := range depth {
		for j := range factors {
			factors[j] = right(k, j)
		}
		for i := range rows {
			if value, row := left(i, k), sums[i*cols:][:len(factors)]; value != 0 {
				for j, factor := range factors {
					row[j] += value * factor
				}
			}
		}
	}
	return func(i, j int) float64 { return sums[i*cols+j] }
}

func checkDense(c *trial, s size) {
	x, w := c.activations(s.rows, s.inner), c.input(s.inner, s.cols)
	product := referenceProduct(s.rows, s.inner, s.cols, x.at, w.at)
	for _, runs := range []int{1, 2, 3, s.rows} {
		if s.rows%runs != 0 {
			continue
		}
		for _, activation := range []nn.Activation{nn.Linear, nn.ReLU} {
			y, bias := c.output(s.rows, s.cols), c.input(runs, s.cols)
			c.Dense(y.Matrix, x.Matrix, w.Matrix, bias.Matrix, activation)
			c.expectSum(fmt.Sprintf("y with %d biases, activation %d", runs, activation), y, s.inner, func(i, j int) float64 {
				value := product(i, j) + bias.at(i/(s.rows/runs), j)
				if activation == nn.ReLU {
					return max(value, 0)
				}
				return value
			})
		}
	}
}

func checkWeightGradient(c *trial, s size) {
	dw, db := c.output(s.inner, s.cols), c.output(1, s.cols)
	x, dy := c.activations(s.rows, s.inner), c.input(s.rows, s.cols)
	c.WeightGradient(dw.Matrix, db.Matrix, x.Matrix, dy.Matrix)
	c.expectSum("dw", dw, s.rows, referenceProduct(s.inner, s.rows, s.cols, x.transposedAt, dy.at))
	c.expectSum("db", db, s.rows, func(_, j int) float64 {
		return sum(s.rows, func(k int) float64 { return dy.at(k, j) })
	})
}

func checkInputGradient(c *trial, s size) {
	dy, w, x := c.activations(s.rows, s.cols), c.input(s.inner, s.cols), c.whole(s.rows, s.inner, 3)
	product := referenceProduct(s.rows, s.cols, s.inner, dy.at, w.transposedAt)
	for _, activation := range []nn.Activation{nn.Linear, nn.ReLU} {
		dx := c.output(s.rows, s.inner)
		c.InputGradient(dx.Matrix, dy.Matrix, w.Matrix, x.Matrix, activation)
		c.expectSum(fmt.Sprintf("dx, activation %d", activation), dx, s.cols, func(i, j int) float64 {
			if activation == nn.ReLU && x.at(i, j) == 0 {
				return 0
			}
			return product(i, j)
		})
	}
}

// checkNaN follows a NaN through ReLU to the loss, where a learner can see it.
func checkNaN(c *trial, s size) {
	nan := func(_, _ int) float64 { return math.NaN() }
	x, y := c.activations(s.rows, s.inner), c.input(s.rows, s.cols)
	for i := range s.rows {
		x.initial[x.Offset+i*s.inner+i%s.inner] = guard
	}
	c.Upload(x.whole, x.initial)
	c.Dense(y.Matrix, x.Matrix, c.input(s.inner, s.cols).Matrix, c.input(1, s.cols).Matrix, nn.ReLU)
	c.expect("y", y, nan)
	for _, loss := range []nn.Loss{nn.SquaredError, nn.Huber} {
		value, gradient := c.input(1, 1), c.input(s.rows, s.cols)
		c.Loss(value.Matrix, gradient.Matrix, y.Matrix, c.input(s.rows, s.cols).Matrix, c.input(s.rows, s.cols).Matrix, loss)
		c.expect("loss", value, nan)
		c.expect("gradient", gradient, nan)
	}
}

func checkMismatch(c *trial, s size) {
	m := func(rows, cols int) nn.Matrix { return c.input(rows, cols).Matrix }
	y, x, w, bias := m(s.rows, s.cols), m(s.rows, s.inner), m(s.inner, s.cols), m(1, s.cols)
	for name, call := range map[string]func(){
		"Upload":         func() { c.Upload(y, make([]float32, 1)) },
		"Download":       func() { c.Download(make([]float32, 1), y) },
		"Copy":           func() { c.Copy(y, x) },
		"Dense":          func() { c.Dense(y, x, x, bias, nn.Linear) },
		"Dense's bias":   func() { c.Dense(y, x, w, m(s.rows-1, s.cols), nn.Linear) },
		"WeightGradient": func() { c.WeightGradient(w, bias, x, x) },
		"InputGradient":  func() { c.InputGradient(x, y, y, x, nn.ReLU) },
		"Duel":           func() { c.Duel(y, y) },
		"MaskedSoftmax":  func() { c.MaskedSoftmax(y, y, x) },
		"MultiplyAdd":    func() { c.MultiplyAdd(y, y, y, x) },
		"Adam":           func() { c.Adam(y, y, y, x, nn.AdamStep{Count: 1}) },
	} {
		if !Panics(call) {
			c.t.Errorf("%s accepted mismatched shapes", name)
		}
	}
}
