package nntest

import (
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

func checkMultiplyAdd(c *trial, s size) {
	a, b, addend := c.input(s.rows, s.cols), c.input(s.rows, s.cols), c.input(s.rows, s.cols)
	want := func(i, j int) float64 { return a.at(i, j)*b.at(i, j) + addend.at(i, j) }
	dst := c.output(s.rows, s.cols)
	c.MultiplyAdd(dst.Matrix, a.Matrix, b.Matrix, addend.Matrix)
	c.expect("dst", dst, want)

	c.Copy(dst.Matrix, a.Matrix)
	c.MultiplyAdd(dst.Matrix, dst.Matrix, b.Matrix, addend.Matrix)
	c.expect("dst in place", dst, want)
}

func checkLoss(c *trial, s size) {
	prediction, target, weight := c.input(s.rows, s.cols), c.input(s.rows, s.cols), c.whole(s.rows, s.cols, 4)
	count := s.rows * s.cols
	for _, loss := range []nn.Loss{nn.SquaredError, nn.Huber} {
		reference := func(i, j int) (penalty, slope float64) {
			e, share := prediction.at(i, j)-target.at(i, j), weight.at(i, j)/float64(count)
			switch {
			case loss == nn.SquaredError:
				return share * e * e, share * 2 * e
			case math.Abs(e) <= 1:
				return share * e * e / 2, share * e
			default:
				return share * (math.Abs(e) - 0.5), math.Copysign(share, e)
			}
		}
		value, gradient := c.output(1, 1), c.output(s.rows, s.cols)
		c.Loss(value.Matrix, gradient.Matrix, prediction.Matrix, target.Matrix, weight.Matrix, loss)
		c.expect("value", value, func(_, _ int) float64 {
			return sum(count, func(k int) float64 { penalty, _ := reference(k/s.cols, k%s.cols); return penalty })
		})
		c.expect("gradient", gradient, func(i, j int) float64 { _, slope := reference(i, j); return slope })
	}
}

func checkAdam(c *trial, s size) {
	for number, limit := range []float64{0, 0.1, 1000} {
		step := nn.AdamStep{LearningRate: 0.3, Beta1: 0.8, Beta2: 0.95, Epsilon: 0.1, Count: 1 + 6*number, MaxGradientNorm: limit}
		parameters, gradient, mean := c.input(s.rows, s.cols), c.input(s.rows, s.cols), c.input(s.rows, s.cols)
		variance := c.matrix(s.rows, s.cols, c.random.Float32)
		c.Adam(parameters.Matrix, gradient.Matrix, mean.Matrix, variance.Matrix, step)

		norm := math.Sqrt(sum(s.rows*s.cols, func(k int) float64 { return math.Pow(gradient.at(k/s.cols, k%s.cols), 2) }))
		clip := 1.0
		if limit > 0 && norm > limit {
			clip = limit / norm
		}
		m := func(i, j int) float64 { return step.Beta1*mean.at(i, j) + (1-step.Beta1)*clip*gradient.at(i, j) }
		v := func(i, j int) float64 {
			return step.Beta2*variance.at(i, j) + (1-step.Beta2)*math.Pow(clip*gradient.at(i, j), 2)
		}
		corrected := func(moment, beta float64) float64 { return moment / (1 - math.Pow(beta, float64(step.Count))) }
		c.expect("mean", mean, m)
		c.expect("variance", variance, v)
		c.expect("parameters", parameters, func(i, j int) float64 {
			direction := corrected(m(i, j), step.Beta1) / (math.Sqrt(corrected(v(i, j), step.Beta2)) + step.Epsilon)
			return parameters.at(i, j) - step.LearningRate*direction
		})
	}
}
