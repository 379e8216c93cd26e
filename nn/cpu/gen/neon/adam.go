package main

func generateSquares() {
	const values, blocks = "R0", "R1"
	// There are 64 running sums, as on x86.
	const sums, value = 16, 16
	begin("squaresNEON", "(values *float32, blocks int) float32", "sums the squares of blocks of 64 values.", 20, values, blocks)
	for i := range sums {
		emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", i)
	}
	repeat("block", blocks, func() {
		for pair := range sums / 2 {
			load(values, pair, value)
			for half := range 2 {
				emit("VFMLA V%[1]d.S4, V%[1]d.S4, V%d.S4", value+half, 2*pair+half)
			}
		}
		emit("ADD $%d, %s", sums*registerBytes, values)
	})
	// Fold the upper half of the sums onto the lower until one register is left.
	for half := sums / 2; half > 0; half /= 2 {
		for i := range half {
			emit("FADD4(%d, %d, %d)", half+i, i, i)
		}
	}
	emit("FADDP4(0, 0, 0)")
	emit("FADDP4(0, 0, 0)")
	emit("FMOVS F0, ret+16(FP)")
	emit("RET")
}

func generateAdam() {
	const parameters, gradient, mean, variance, factors, lines = "R0", "R1", "R2", "R3", "R4", "R5"
	const (
		// The factors are in the order of adamFactors.
		clip = iota
		beta1
		rest1
		beta2
		rest2
		rate
		epsilon
		leastGradient
		leastMoment
		p
		g
		m
		v
		tiny
	)
	begin("adamNEON", "(parameters, gradient, mean, variance, factors *float32, lines int)", "is adamPortable for whole cache lines.",
		6*8, parameters, gradient, mean, variance, factors, lines)
	for factor := range leastMoment + 1 {
		emit("VLD1R.P 4(%s), [V%d.S4]", factors, factor)
	}
	flush := func(value, least int) {
		emit("FACGT4(%d, %d, %d)", value, least, tiny)
		emit("BIC4(%d, %d, %d)", tiny, value, value)
	}
	// decay moves a moment towards g.
	decay := func(pointer string, moment, beta, rest int) {
		emit("FMOVQ (%s), F%d", pointer, moment)
		emit("FMUL4(%d, %d, %d)", beta, moment, moment)
		emit("VFMLA V%d.S4, V%d.S4, V%d.S4", g, rest, moment)
		flush(moment, leastMoment)
		emit("FMOVQ.P F%d, %d(%s)", moment, registerBytes, pointer)
	}
	repeat("line", lines, func() {
		for range lineFloats / 4 {
			emit("FMOVQ.P %d(%s), F%d", registerBytes, gradient, g)
			emit("FMUL4(%d, %d, %d)", clip, g, g)
			flush(g, leastGradient)
			decay(mean, m, beta1, rest1)
			emit("FMUL4(%d, %d, %d)", g, g, g)
			decay(variance, v, beta2, rest2)

			emit("FSQRT4(%d, %d)", v, v)
			emit("FADD4(%d, %d, %d)", epsilon, v, v)
			emit("FDIV4(%d, %d, %d)", v, m, m)
			emit("FMOVQ (%s), F%d", parameters, p)
			emit("VFMLS V%d.S4, V%d.S4, V%d.S4", m, rate, p)
			emit("FMOVQ.P F%d, %d(%s)", p, registerBytes, parameters)
		}
	})
	emit("RET")
}
