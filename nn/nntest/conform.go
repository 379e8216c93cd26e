// Package nntest checks that a back end keeps the contract of [nn.Backend], and has
// fixtures for tests of networks.
package nntest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/nn"
)

// Reporter is the part of testing.TB that the checks need, so that a program can run them too.
type Reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Runner is a [Reporter] with named parts, as *testing.T is.
type Runner[T any] interface {
	Reporter
	Run(name string, part func(T)) bool
}

// Conform compares every operation with a float64 reference on awkward shapes. It also
// checks that an operation writes nothing but its outputs and reads nothing but its inputs.
func Conform[T Runner[T]](t T, backend nn.Backend) {
	for _, check := range []struct {
		name   string
		shapes []size
		run    func(*trial, size)
	}{
		{"Copy", rowSizes, checkCopy},
		{"Dense", productSizes(), checkDense},
		{"WeightGradient", productSizes(), checkWeightGradient},
		{"InputGradient", productSizes(), checkInputGradient},
		{"Duel", rowSizes, checkDuel},
		{"GatherScatter", rowSizes, checkGatherScatter},
		{"Masked", rowSizes, checkMasked},
		{"MultiplyAdd", rowSizes, checkMultiplyAdd},
		{"Loss", rowSizes, checkLoss},
		{"Adam", rowSizes, checkAdam},
		{"NaN", append([]size{{70, 130, 140}}, rowSizes...), checkNaN},
		{"Mismatch", []size{{3, 4, 5}}, checkMismatch},
	} {
		t.Run(check.name, func(t T) {
			random := rand.New(rand.NewPCG(5, 6))
			for _, s := range check.shapes {
				// A back end may take another path when its inputs are mostly zero.
				for _, zeroShare := range []float64{0, 0.9} {
					name := fmt.Sprintf("%+v with %v zeros", s, zeroShare)
					c := &trial{Backend: backend, t: t, random: random, name: name, zeroShare: zeroShare}
					check.run(c, s)
					c.checkUntouched()
				}
			}
		})
	}
}

type size struct{ rows, inner, cols int }

var rowSizes = []size{{1, 1, 1}, {1, 2, 16}, {5, 1, 2}, {7, 3, 9}, {4, 6, 16}, {33, 5, 67}}

// productSizes meets every edge of register tiles up to 8 rows by 128 columns, and
// then sizes that are cut into blocks along each side.
func productSizes() []size {
	var sizes []size
	for cols := 1; cols <= 145; cols++ {
		sizes = append(sizes, size{1, 1 + cols%5, cols}, size{2 + cols%13, 1 + cols%19, cols}, size{3, cols, 1 + cols%11})
	}
	for rows := 1; rows <= 20; rows++ {
		for _, cols := range []int{7, 16, 23, 32, 41, 64} {
			sizes = append(sizes, size{rows, 9, cols})
		}
	}
	return append(sizes, size{4, 0, 5}, size{131, 259, 263}, size{8, 520, 530}, size{1, 1100, 70}, size{3, 70, 1100},
		size{1061, 37, 70}, size{1203, 70, 1}, size{31, 1100, 81}, size{149, 130, 131}, size{70, 64, 64}, size{67, 64, 185})
}

// trial is one check at one size.
type trial struct {
	nn.Backend
	t         Reporter
	random    *rand.Rand
	name      string
	zeroShare float64
	operands  []*operand
}

// operand is a matrix between two guards, at an offset that upsets its alignment.
type operand struct {
	nn.Matrix
	whole   nn.Matrix
	initial []float32
	written bool
}

func (o *operand) at(i, j int) float64 { return float64(o.initial[o.Offset+i*o.Cols+j]) }

func (o *operand) transposedAt(i, j int) float64 { return o.at(j, i) }

// guard is a NaN, which spoils any sum that uses it. Its payload shows an overwrite.
var guard = math.Float32frombits(0x7fc0beef)

func (c *trial) matrix(rows, cols int, value func() float32) *operand {
	const guards = 17
	offset := guards + c.random.IntN(guards)
	initial := slices.Repeat([]float32{guard}, offset+rows*cols+guards)
	for i := range rows * cols {
		initial[offset+i] = value()
	}
	o := &operand{whole: FromValues(c, 1, len(initial), initial), initial: initial}
	o.Matrix = nn.Matrix{Buffer: o.whole.Buffer, Offset: offset, Rows: rows, Cols: cols}
	c.operands = append(c.operands, o)
	return o
}

func (c *trial) input(rows, cols int) *operand {
	return c.matrix(rows, cols, func() float32 { return float32(c.random.NormFloat64()) })
}

// activations is input with the trial's share of its values set to zero.
func (c *trial) activations(rows, cols int) *operand {
	return c.matrix(rows, cols, func() float32 {
		if c.random.Float64() < c.zeroShare {
			return 0
		}
		return float32(c.random.NormFloat64())
	})
}

// whole returns whole numbers from 0 to below limit.
func (c *trial) whole(rows, cols, limit int) *operand {
	return c.matrix(rows, cols, func() float32 { return float32(c.random.IntN(limit)) })
}

func (c *trial) output(rows, cols int) *operand {
	return c.matrix(rows, cols, func() float32 { return guard })
}

const tolerance = 1e-5

func (c *trial) expect(what string, o *operand, want func(i, j int) float64) {
	c.t.Helper()
	c.expectSum(what, o, 0, want)
}

// expectSum allows for the rounding in a sum of so many terms.
func (c *trial) expectSum(what string, o *operand, terms int, want func(i, j int) float64) {
	c.t.Helper()
	o.written = true
	values := make([]float64, o.Size())
	for i := range values {
		values[i] = want(i/o.Cols, i%o.Cols)
	}
	Near(c.t, c.name+" "+what, Values(c, o.Matrix), values, tolerance*(1+float64(terms)/50))
}

func (c *trial) checkUntouched() {
	for number, o := range c.operands {
		for i, value := range Values(c, o.whole) {
			isOutput := o.written && i >= o.Offset && i < o.Offset+o.Size()
			if !isOutput && math.Float32bits(value) != math.Float32bits(o.initial[i]) {
				c.t.Fatalf("%s: element %d of operand %d (%dx%d) changed from %v to %v",
					c.name, i-o.Offset, number, o.Rows, o.Cols, o.initial[i], value)
			}
		}
	}
}

func sum(count int, term func(k int) float64) float64 {
	total := 0.0
	for k := range count {
		total += term(k)
	}
	return total
}
