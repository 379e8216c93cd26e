package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const panelSignature = "func(c, a, b, start, gate *float32, mask *int32, " +
	"rows, depth, cRow, aRow, aCol, bRow, startRow int, relu bool)"

// panel generates a product a few vectors wide, taken downwards in tiles whose sums
// stay in registers for the whole depth.
type panel struct {
	instructionSet
	vectors                 int
	c, a, start, gate, rows reg.Register
	aRow                    stride
	aCol, bRow              reg.Register
}

func generatePanel(set instructionSet, vectors int) {
	begin(fmt.Sprintf("panel%sx%d", set.name, vectors), panelSignature, fmt.Sprintf("is a panelFunc %d lanes wide.", vectors*set.lanes))
	p := newPanel(set, vectors)
	p.generateTiles(set.tileRows[vectors-1], p.accumulate)
}

func newPanel(set instructionSet, vectors int) *panel {
	return &panel{
		instructionSet: set, vectors: vectors,
		c: load("c"), a: load("a"), start: load("start"), gate: load("gate"), rows: load("rows"),
		aRow: loadStride("aRow"), aCol: load("aCol"), bRow: load("bRow"),
	}
}

func (p *panel) generateTiles(tallest int, accumulate func(height int)) {
	build.Label("next")
	p.chooseTile(tallest)
	for height := tallest; height > 0; height-- {
		build.Label(string(label("tile", height)))
		p.startSums(height)
		accumulate(height)
		for left := height; left > 0; left -= 4 {
			build.LEAQ(p.aRow.row(p.a, min(left, 4)), p.a)
		}
		p.activate(height)
		p.store(height)
		build.SUBQ(operand.U8(height), p.rows)
		build.JNZ(operand.LabelRef("next"))
		finish()
	}
}

func label(name string, height int) operand.LabelRef {
	return operand.LabelRef(fmt.Sprint(name, height))
}

// chooseTile falls through for the tallest tile. It halves a remainder that would end
// in a tile too low to hide the latency of its sums.
func (p *panel) chooseTile(tallest int) {
	if tallest == 1 {
		return
	}
	plenty := tallest + tallest/2 + 1
	build.CMPQ(p.rows, operand.U8(plenty))
	build.JGE(label("tile", tallest))
	for rows := 1; rows < plenty; rows++ {
		height := rows
		if rows > tallest {
			height = (rows + 1) / 2
		}
		build.CMPQ(p.rows, operand.U8(rows))
		build.JEQ(label("tile", height))
	}
}

func (p *panel) sum(i, v int) reg.Register { return p.vector(i*p.vectors + v) }

// eachSum visits a tile's registers, calling endRow after each row.
func (p *panel) eachSum(height int, visit func(sum reg.Register, v int), endRow func()) {
	for i := range height {
		for v := range p.vectors {
			visit(p.sum(i, v), v)
		}
		endRow()
	}
}

func advance(pointer reg.Register, step string) func() {
	return func() { build.ADDQ(argument(step), pointer) }
}

func (p *panel) startSums(height int) {
	p.eachSum(height, func(sum reg.Register, v int) { build.VMOVUPS(p.at(p.start, v), sum) }, advance(p.start, "startRow"))
}

func (p *panel) accumulate(height int) {
	a, b := p.aRow.eightRows(p.a), load("b")
	repeat(string(label("depth", height)), load("depth"), func() {
		// A single row uses each vector of b once, so it need not be held.
		fromB := make([]operand.Op, p.vectors)
		for v := range fromB {
			fromB[v] = p.at(b, v)
			if height > 1 {
				fromB[v] = p.vector(-3 - v)
				build.VMOVUPS(p.at(b, v), fromB[v])
			}
		}
		for i := range height {
			fromA := p.vector(-1 - i%2)
			build.VBROADCASTSS(p.aRow.row(a[i/4], i%4), fromA)
			for v := range fromB {
				build.VFMADD231PS(fromB[v], fromA, p.sum(i, v))
			}
		}
		for _, pointer := range a[:(height+3)/4] {
			build.ADDQ(p.aCol, pointer)
		}
		build.ADDQ(p.bRow, b)
	})
}

func (p *panel) activate(height int) {
	zeros, spare := p.vector(-1), p.vector(-2)
	zero(zeros)
	build.CMPB(argument("relu"), operand.U8(0))
	build.JEQ(label("gate", height))
	// In this order of operands, the maximum of NaN and zero is NaN.
	p.eachSum(height, func(sum reg.Register, _ int) { build.VMAXPS(sum, zeros, sum) }, func() {})

	build.Label(string(label("gate", height)))
	build.TESTQ(p.gate, p.gate)
	build.JZ(label("store", height))
	p.eachSum(height, func(sum reg.Register, v int) {
		build.VMOVUPS(p.at(p.gate, v), spare)
		p.keepIf(sum, spare, notLessOrEqual, zeros, spare)
	}, advance(p.gate, "cRow"))
	build.Label(string(label("store", height)))
}

// store avoids masked stores when it can, because they are slow on some processors.
func (p *panel) store(height int) {
	mask, spare := load("mask"), p.vector(-1)
	build.TESTQ(mask, mask)
	build.JNZ(label("masked", height))
	p.eachSum(height, func(sum reg.Register, v int) { build.VMOVUPS(sum, p.at(p.c, v)) }, advance(p.c, "cRow"))
	build.JMP(label("stored", height))

	build.Label(string(label("masked", height)))
	p.loadMask(p.at(mask, 0), spare)
	p.eachSum(height, func(sum reg.Register, v int) {
		if v < p.vectors-1 {
			build.VMOVUPS(sum, p.at(p.c, v))
		} else {
			p.storeMasked(sum, spare, p.at(p.c, v))
		}
	}, advance(p.c, "cRow"))
	build.Label(string(label("stored", height)))
}
