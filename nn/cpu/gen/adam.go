package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Both widths work in whole cache lines, so that they round alike.
const (
	lineFloats = 16
	// runningSums is enough independent sums to hide the latency of each.
	runningSums = 4 * lineFloats
)

func generateSquares(s instructionSet) {
	begin("squares"+s.name, "func(values *float32, blocks int) float32",
		"sums the squares of blocks of 64 values.")
	values, sums, value := load("values"), s.vectorsIn(runningSums), s.vector(-1)
	for i := range sums {
		zero(s.vector(i))
	}
	repeat("block", load("blocks"), func() {
		for i := range sums {
			build.VMOVUPS(s.at(values, i), value)
			build.VFMADD231PS(value, value, s.vector(i))
		}
		build.ADDQ(operand.U32(4*runningSums), values)
	})
	// Fold the upper half of the sums onto the lower until one is left.
	for half := sums / 2; half > 0; half /= 2 {
		for i := range half {
			build.VADDPS(s.vector(half+i), s.vector(i), s.vector(i))
		}
	}
	if s.hasMasks() {
		build.VEXTRACTF32X8(operand.U8(1), reg.Z0, reg.Y1)
		build.VADDPS(reg.Y1, reg.Y0, reg.Y0)
	}
	build.VEXTRACTF128(operand.U8(1), reg.Y0, reg.X1)
	build.VADDPS(reg.X1, reg.X0, reg.X0)
	build.VHADDPS(reg.X0, reg.X0, reg.X0)
	build.VHADDPS(reg.X0, reg.X0, reg.X0)
	build.VZEROUPPER()
	build.Store(reg.X0, build.ReturnIndex(0))
	build.RET()
}

func generateAdam(s instructionSet) {
	begin("adam"+s.name, "func(parameters, gradient, mean, variance, factors *float32, lines int)",
		"is adamPortable for whole cache lines.")
	factors, used := load("factors"), 0
	register := func() reg.Register { used++; return s.vector(used - 1) }
	factor := func() reg.Register {
		from := operand.Mem{Base: factors, Disp: 4 * used}
		to := register()
		build.VBROADCASTSS(from, to)
		return to
	}
	// In the order of adamFactors.
	clip, beta1, rest1, beta2, rest2 := factor(), factor(), factor(), factor(), factor()
	rate, epsilon, leastGradient, leastMoment := factor(), factor(), factor(), factor()
	g, m, v, spare, sign := register(), register(), register(), register(), register()
	signBit := build.GP32()
	build.MOVL(operand.U32(1<<31), signBit)
	build.VMOVD(signBit, reg.X15)
	build.VBROADCASTSS(reg.X15, sign)
	flush := func(value, least reg.Register) {
		build.VANDNPS(value, sign, spare)
		s.keepIf(value, spare, notLess, least, spare)
	}

	parameters, gradient, mean, variance := load("parameters"), load("gradient"), load("mean"), load("variance")
	repeat("line", load("lines"), func() {
		for i := range s.vectorsIn(lineFloats) {
			build.VMULPS(s.at(gradient, i), clip, g)
			flush(g, leastGradient)
			build.VMULPS(s.at(mean, i), beta1, m)
			build.VFMADD231PS(g, rest1, m)
			flush(m, leastMoment)
			build.VMOVUPS(m, s.at(mean, i))

			build.VMULPS(g, g, g)
			build.VMULPS(s.at(variance, i), beta2, v)
			build.VFMADD231PS(g, rest2, v)
			s.keepIf(v, v, notLess, leastMoment, spare)
			build.VMOVUPS(v, s.at(variance, i))

			build.VSQRTPS(v, v)
			build.VADDPS(epsilon, v, v)
			build.VDIVPS(v, m, m)
			build.VFNMADD213PS(s.at(parameters, i), rate, m)
			build.VMOVUPS(m, s.at(parameters, i))
		}
		for _, pointer := range []reg.Register{parameters, gradient, mean, variance} {
			build.ADDQ(operand.U8(4*lineFloats), pointer)
		}
	})
	finish()
}
