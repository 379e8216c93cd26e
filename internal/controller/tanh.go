package controller

import "math"

// In float32, tanh is 1 from tanhEnd on.
const tanhSteps, tanhEnd = 32, 10

var tanhTable = func() (table [tanhSteps*tanhEnd + 1]float64) {
	for i := range table {
		table[i] = math.Tanh(float64(i) / tanhSteps)
	}
	return table
}()

// tanh is right to float32's precision. With math.Tanh, a small policy would spend most of its time here.
// It joins a tabulated part and a small rest by the addition theorem.
func tanh(x float64) float64 {
	size := math.Abs(x)
	if !(size < tanhEnd) {
		return math.Tanh(x)
	}
	i := int(size * tanhSteps)
	rest := size - float64(i)/tanhSteps
	square := rest * rest
	known, small := tanhTable[i], rest*(1+square*(square*(2.0/15)-1.0/3))
	return math.Copysign((known+small)/(1+known*small), x)
}
