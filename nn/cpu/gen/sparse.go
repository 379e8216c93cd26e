package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// sparseDepth gives each element of a row one bit of a register.
	sparseDepth     = 64
	leastSparseCols = 64
)

// generateSparse writes a panel that takes one row at a time and skips its zeros.
func generateSparse(set instructionSet, vectors int) {
	begin(fmt.Sprintf("sparse%sx%d", set.name, vectors), panelSignature,
		fmt.Sprintf("is a panelFunc %d lanes wide for a depth of 64 and an aCol of 4. It skips the zeros of a.", vectors*set.lanes))
	p := newPanel(set, vectors)
	nonzeros := build.GP64()
	p.findNonzeros(nonzeros, p.a)
	p.generateTiles(1, func(int) {
		// Looking one row ahead keeps the search from waiting behind this row's sums.
		left, nextRow := duplicate(nonzeros), duplicate(p.a)
		build.ADDQ(p.aRow.once, nextRow)
		build.CMPQ(p.rows, operand.U8(1))
		build.CMOVQEQ(p.a, nextRow)
		p.findNonzeros(nonzeros, nextRow)
		p.accumulateNonzeros(left)
	})
}

func (p *panel) accumulateNonzeros(left reg.Register) {
	b, k, fromA := load("b"), build.GP64(), p.vector(-1)
	build.TESTQ(left, left)
	build.JZ(operand.LabelRef("summed"))
	build.Label("nonzero")
	build.TZCNTQ(left, k)
	build.VBROADCASTSS(operand.Mem{Base: p.a, Index: k, Scale: 4}, fromA)
	build.IMULQ(p.bRow, k)
	build.ADDQ(b, k)
	for v := range p.vectors {
		build.VFMADD231PS(p.at(k, v), fromA, p.sum(0, v))
	}
	build.BLSRQ(left, left)
	build.JNZ(operand.LabelRef("nonzero"))
	build.Label("summed")
}

// findNonzeros sets a bit for each element of the row that is not zero.
func (p *panel) findNonzeros(bits, row reg.Register) {
	part, zeros, spare := build.GP64(), p.vector(-1), p.vector(-2)
	zero(zeros)
	build.XORQ(bits, bits)
	for v := range p.vectorsIn(sparseDepth) {
		if p.hasMasks() {
			build.VCMPPS(notEqual, p.at(row, v), zeros, reg.K2)
			build.KMOVW(reg.K2, part.As32())
		} else {
			build.VCMPPS(notEqual, p.at(row, v), zeros, spare)
			build.VMOVMSKPS(spare, part.As32())
		}
		build.SHLQ(operand.U8(v*p.lanes), part)
		build.ORQ(part, bits)
	}
}
