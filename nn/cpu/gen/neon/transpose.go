package main

func generateTranspose() {
	const dst, src, dstRow, srcRow, blocks, to = "R0", "R1", "R2", "R3", "R4", "R5"
	// The block takes 16 registers. Pairs of its rows are interleaved in mixed, and leave through out.
	const mixed, out = 16, 20
	begin("transposeNEON", "(dst, src *float32, dstRow, srcRow, blocks int)",
		"transposes 8x8 blocks, going down src and along dst. Steps are in bytes.", 5*8, dst, src, dstRow, srcRow, blocks)
	// zip sets low and high to the interleaved lower and upper halves of left and right.
	zip := func(lanes string, left, right, low, high int) {
		emit("VZIP1 V%d.%[4]s, V%[2]d.%[4]s, V%[3]d.%[4]s", right, left, low, lanes)
		emit("VZIP2 V%d.%[4]s, V%[2]d.%[4]s, V%[3]d.%[4]s", right, left, high, lanes)
	}
	repeat("block", blocks, func() {
		for row := range 8 {
			load(src, 0, 2*row)
			emit("ADD %s, %s", srcRow, src)
		}
		emit("MOVD %s, %s", dst, to)
		// Each half of the columns is two 4x4 transposes, of the upper rows and the lower.
		for half := range 2 {
			for lower := range 2 {
				first := 8*lower + half
				zip("S4", first, first+2, mixed, mixed+2)
				zip("S4", first+4, first+6, mixed+1, mixed+3)
				zip("D2", mixed, mixed+1, out+lower, out+2+lower)
				zip("D2", mixed+2, mixed+3, out+4+lower, out+6+lower)
			}
			for row := range 4 {
				store(out+2*row, to, 0)
				emit("ADD %s, %s", dstRow, to)
			}
		}
		emit("ADD $%d, %s", pairBytes, dst)
	})
	emit("RET")
}
