package main

// The registers of a sparse panel, which has one row of 16 sums.
const (
	nonzeros, nextRow = "R19", "R20"
	// bitValues has 1, 2, 4, ... 128 in the bytes of each half. The search uses the registers below it.
	bitValues, search = 23, 16
)

// generateSparse writes a panel that takes one row at a time and skips its zeros.
func generateSparse() {
	beginPanel("sparseNEON", "is a panelFunc 64 lanes wide for a depth of 64 and an aCol of 4. It skips the zeros of a.")
	emit("MOVD $0x8040201008040201, %s", spare)
	emit("VDUP %s, V%d.D2", spare, bitValues)
	findNonzeros(a)
	generateTiles(len(tileRows), 1, func(t tile) {
		// Looking one row ahead keeps the search from waiting behind this row's sums.
		emit("MOVD %s, %s", nonzeros, left)
		emit("ADD %s, %s, %s", aRow, a, nextRow)
		emit("CMP $1, %s", rows)
		emit("CSEL EQ, %s, %s, %s", a, nextRow, nextRow)
		findNonzeros(nextRow)

		emit("CBZ %s, summed", left)
		label("nonzero")
		emit("RBIT %s, %s", left, spare)
		emit("CLZ %s, %s", spare, spare)
		emit("LSL $2, %s, %s", spare, inA)
		emit("MADD %s, %s, %s, %s", bRow, b, spare, inB)
		t.addTerm()
		emit("SUB $1, %s, %s", left, spare)
		emit("ANDS %s, %s", spare, left)
		emit("BNE nonzero")
		label("summed")
	})
}

// findNonzeros sets a bit of nonzeros for each of the row's 64 elements that is not zero.
func findNonzeros(row string) {
	// Each line of floats becomes a register of bytes, which hold their own bit or 0.
	for line := range 4 {
		for pair := range 2 {
			first := fromB + 2*pair
			load(row, 2*line+pair, first)
			emit("FCMEQ4ZERO(%d, %d)", first, first)
			emit("FCMEQ4ZERO(%d, %d)", first+1, first+1)
			emit("VUZP1 V%d.H8, V%d.H8, V%d.H8", first+1, first, first)
		}
		emit("VUZP1 V%d.B16, V%d.B16, V%d.B16", fromB+2, fromB, fromB)
		emit("BIC4(%d, %d, %d)", fromB, bitValues, search+line)
	}
	// Three rounds of adding neighbours bring eight bytes into one.
	for _, halves := range [][2]int{{0, 1}, {2, 3}, {0, 2}, {0, 0}} {
		emit("VADDP V%d.B16, V%d.B16, V%d.B16", search+halves[1], search+halves[0], search+halves[0])
	}
	emit("FMOVD F%d, %s", search, nonzeros)
}
