package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// generateTranspose serves both instruction sets: it is bound by memory, not by width.
func generateTranspose() {
	begin("transposeAVX2", "func(dst, src *float32, dstRow, srcRow, blocks int)",
		"transposes 8x8 blocks, going down src and along dst. Steps are in bytes.")
	dstRow, srcRow := loadStride("dstRow"), loadStride("srcRow")
	dst, src := dstRow.eightRows(load("dst")), srcRow.eightRows(load("src"))
	repeat("block", load("blocks"), func() {
		for half := range 2 {
			// Loading rows i and i+4 side by side leaves two 4x4 transposes, one in each
			// half of the registers.
			var rows, pairs [4]reg.VecVirtual
			for i := range rows {
				rows[i], pairs[i] = build.YMM(), build.YMM()
				build.VMOVUPS(srcRow.row(src[0], i).Offset(16*half), rows[i].AsX())
				build.VINSERTF128(operand.U8(1), srcRow.row(src[1], i).Offset(16*half), rows[i], rows[i])
			}
			for i := range 2 {
				build.VUNPCKLPS(rows[2*i+1], rows[2*i], pairs[i])
				build.VUNPCKHPS(rows[2*i+1], rows[2*i], pairs[2+i])
			}
			for i := range 2 {
				build.VUNPCKLPD(pairs[2*i+1], pairs[2*i], rows[2*i])
				build.VUNPCKHPD(pairs[2*i+1], pairs[2*i], rows[2*i+1])
			}
			for i, row := range rows {
				build.VMOVUPS(row, dstRow.row(dst[half], i))
			}
		}
		for half := range 2 {
			build.LEAQ(operand.Mem{Base: src[half], Index: srcRow.once, Scale: 8}, src[half])
			build.ADDQ(operand.U8(32), dst[half])
		}
	})
	finish()
}
