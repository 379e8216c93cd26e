package main

import "fmt"

const panelSignature = "(c, a, b, start, gate *float32, mask *int32, rows, depth, cRow, aRow, aCol, bRow, startRow int, relu bool)"

// The general registers of a panel. Go keeps R18 and those from R27 for itself.
const (
	c, a, b, start, gate, mask, rows, depth = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"
	cRow, aRow, aCol, bRow, startRow        = "R8", "R9", "R10", "R11", "R12"
	// ragged is how many floats of a row's last pair to store, or 0 for all.
	ragged = mask
	// inB and inA follow the depth: a pointer into b, and an offset into each row of a.
	inB, inA, left, spare = "R13", "R14", "R15", "R16"
)

// rowsOfA point at the rows of a tile.
var rowsOfA = [...]string{a, "R19", "R20", "R21", "R22", "R23", "R24", "R25"}

// The vector registers of a panel. Its sums take up to 24, from the first.
const fromB, fromA, operands = 24, 28, 4

// tileRows[v-1] is the height of a register tile that is v pairs wide.
var tileRows = []int{8, 6, 1, 1, 1, 1, 1, 1}

// tile is a part of a product whose sums stay in registers for the whole depth.
type tile struct{ height, pairs int }

// sum is the first register of pair v in row i.
func (t tile) sum(i, v int) int { return 2 * (i*t.pairs + v) }

func generatePanel(pairs, tallest int) {
	beginPanel(fmt.Sprint("panelNEONx", pairs), fmt.Sprintf("is a panelFunc %d lanes wide.", 8*pairs))
	generateTiles(pairs, tallest, tile.accumulate)
}

func beginPanel(name, doc string) {
	begin(name, panelSignature, doc, 13*8+1, c, a, b, start, gate, mask, rows, depth, cRow, aRow, aCol, bRow, startRow)
	// Each lane that the mask sets is −1.
	emit("CBZ %s, begin", mask)
	load(mask, 0, 0)
	emit("VADD V1.S4, V0.S4, V0.S4")
	emit("VADDV V0.S4, V0")
	emit("VMOV V0.S[0], %s", ragged)
	emit("NEGW %s, %s", ragged, ragged)
	label("begin")
}

func generateTiles(pairs, tallest int, accumulate func(tile)) {
	label("next")
	chooseTile(tallest)
	for height := tallest; height > 0; height-- {
		t := tile{height, pairs}
		label("tile%d", height)
		t.eachPair(func(sum, v int) { load(start, v, sum) }, start, startRow)
		accumulate(t)
		emit("ADD %s, %s, %s", aRow, rowsOfA[height-1], a)
		t.activate()
		t.store()
		emit("SUBS $%d, %s", height, rows)
		emit("BNE next")
		emit("RET")
	}
}

// chooseTile falls through for the tallest tile. It halves a remainder that would end
// in a tile too low to hide the latency of its sums.
func chooseTile(tallest int) {
	if tallest == 1 {
		return
	}
	plenty := tallest + tallest/2 + 1
	emit("CMP $%d, %s", plenty, rows)
	emit("BGE tile%d", tallest)
	for remainder := 1; remainder < plenty; remainder++ {
		height := remainder
		if remainder > tallest {
			height = (remainder + 1) / 2
		}
		emit("CMP $%d, %s", remainder, rows)
		emit("BEQ tile%d", height)
	}
}

// eachPair visits the tile's sums, and adds step to pointer after each row.
func (t tile) eachPair(visit func(sum, v int), pointer, step string) {
	for i := range t.height {
		for v := range t.pairs {
			visit(t.sum(i, v), v)
		}
		emit("ADD %s, %s", step, pointer)
	}
}

func (t tile) accumulate() {
	for i := 1; i < t.height; i++ {
		emit("ADD %s, %s, %s", aRow, rowsOfA[i-1], rowsOfA[i])
	}
	emit("MOVD %s, %s", b, inB)
	emit("MOVD ZR, %s", inA)
	emit("MOVD %s, %s", depth, left)
	repeat(fmt.Sprint("depth", t.height), left, func() {
		t.addTerm()
		emit("ADD %s, %s", aCol, inA)
		emit("ADD %s, %s", bRow, inB)
	})
}

// addTerm adds the column of a at inA times the row of b at inB. Multiplying by a lane
// spares a broadcast, which would take a turn on the multipliers' pipes.
func (t tile) addTerm() {
	for i := range t.height {
		factor := fromA + i%operands
		emit("FMOVS (%s)(%s), F%d", rowsOfA[i], inA, factor)
		for v := range t.pairs {
			// A tile of several rows is narrow enough to hold its row of b.
			held := fromB + 2*v%operands
			if i == 0 {
				load(inB, v, held)
			}
			for half := range 2 {
				emit("FMLA4LANE(%d, %d, %d)", factor, held+half, t.sum(i, v)+half)
			}
		}
	}
}

// activate compares and clears, since FMAX would turn −0 into 0 where x86 does not.
func (t tile) activate() {
	emit("MOVBU relu+104(FP), %s", spare)
	emit("CBZ %s, gate%d", spare, t.height)
	for sum := range t.sum(t.height, 0) {
		emit("FCMLT4ZERO(%d, %d)", sum, fromB)
		emit("BIC4(%d, %d, %d)", fromB, sum, sum)
	}
	label("gate%d", t.height)
	emit("CBZ %s, store%d", gate, t.height)
	t.eachPair(func(sum, v int) {
		load(gate, v, fromB)
		for half := range 2 {
			emit("FCMLE4ZERO(%d, %d)", fromB+half, fromB+half)
			emit("BIC4(%d, %d, %d)", fromB+half, sum+half, sum+half)
		}
	}, gate, cRow)
	label("store%d", t.height)
}

func (t tile) store() {
	emit("CBNZ %s, ragged%d", ragged, t.height)
	t.eachPair(func(sum, v int) { store(sum, c, v) }, c, cRow)
	emit("B stored%d", t.height)

	label("ragged%d", t.height)
	t.eachPair(func(sum, v int) {
		if v < t.pairs-1 {
			store(sum, c, v)
		} else {
			storeRagged(sum, v)
		}
	}, c, cRow)
	label("stored%d", t.height)
}

// storeRagged stores four, two and one floats, as the bits of their count say. NEON has no
// masked store, and what lies beyond may belong to another thread.
func storeRagged(sum, v int) {
	emit("ADD $%d, %s, %s", v*pairBytes, c, spare)
	emit("TBZ $2, %s, 3(PC)", ragged)
	emit("FMOVQ.P F%d, 16(%s)", sum, spare)
	emit("VMOV V%d.B16, V%d.B16", sum+1, sum)
	emit("TBZ $1, %s, 3(PC)", ragged)
	emit("FMOVD.P F%d, 8(%s)", sum, spare)
	emit("VEXT $8, V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", sum)
	emit("TBZ $0, %s, 2(PC)", ragged)
	emit("FMOVS F%d, (%s)", sum, spare)
}
