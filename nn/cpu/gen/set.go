package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet hides the differences between the vector widths.
type instructionSet struct {
	name      string
	lanes     int
	registers int
	// tileRows[v-1] is the height of a register tile that is v vectors wide.
	tileRows []int
}

var (
	avx512 = instructionSet{"AVX512", 16, 32, []int{8, 8, 8, 6, 1, 1, 1, 1}}
	avx2   = instructionSet{"AVX2", 8, 16, []int{8, 6, 1, 1, 1, 1, 1, 1}}
)

// Predicates of VCMPPS that hold for NaN.
const (
	notEqual       = operand.U8(0x04)
	notLess        = operand.U8(0x15)
	notLessOrEqual = operand.U8(0x16)
)

func (s instructionSet) hasMasks() bool { return s.lanes == avx512.lanes }

func (s instructionSet) bytes() int { return 4 * s.lanes }

func (s instructionSet) vectorsIn(floats int) int { return floats / s.lanes }

// vector returns register i. Negative numbers count from the last.
func (s instructionSet) vector(i int) reg.Register {
	size := reg.S256
	if s.hasMasks() {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index((i+s.registers)%s.registers), size)
}

// at addresses vector number i from a pointer.
func (s instructionSet) at(pointer reg.Register, i int) operand.Mem {
	return operand.Mem{Base: pointer, Disp: i * s.bytes()}
}

// keepIf zeroes the lanes of value where "left predicate right" is false.
func (s instructionSet) keepIf(value, left reg.Register, predicate operand.U8, right, spare reg.Register) {
	if s.hasMasks() {
		build.VCMPPS(predicate, right, left, reg.K2)
		build.VMOVAPS_Z(value, reg.K2, value)
		return
	}
	build.VCMPPS(predicate, right, left, spare)
	build.VANDPS(spare, value, value)
}

// loadMask readies storeMasked from a vector whose chosen lanes are all ones.
func (s instructionSet) loadMask(mask operand.Mem, spare reg.Register) {
	build.VMOVUPS(mask, spare)
	if s.hasMasks() {
		build.VPMOVD2M(spare, reg.K1)
	}
}

func (s instructionSet) storeMasked(value, spare reg.Register, to operand.Mem) {
	if s.hasMasks() {
		build.VMOVUPS(value, reg.K1, to)
		return
	}
	build.VMASKMOVPS(value, spare, to)
}

func zero(v reg.Register) { build.VXORPS(v, v, v) }

func begin(name, signature, doc string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	build.Doc(name + " " + doc)
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func load(parameter string) reg.Register { return build.Load(build.Param(parameter), build.GP64()) }

// argument addresses a parameter where it lies, which spares a register.
func argument(parameter string) operand.Mem {
	resolved, err := build.Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func duplicate(from operand.Op) reg.Register {
	to := build.GP64()
	build.MOVQ(from, to)
	return to
}

// repeat emits a loop that counts a register down from at least 1.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

// stride reaches several rows of a matrix from one pointer.
type stride struct{ once, thrice reg.Register }

func loadStride(parameter string) stride {
	s := stride{load(parameter), build.GP64()}
	build.LEAQ(operand.Mem{Base: s.once, Index: s.once, Scale: 2}, s.thrice)
	return s
}

// row addresses row i, from 0 to 4.
func (s stride) row(pointer reg.Register, i int) operand.Mem {
	switch i {
	case 0:
		return operand.Mem{Base: pointer}
	case 3:
		return operand.Mem{Base: pointer, Index: s.thrice, Scale: 1}
	default:
		return operand.Mem{Base: pointer, Index: s.once, Scale: uint8(i)}
	}
}

// eightRows returns pointers to rows 0 and 4, which between them reach eight rows.
func (s stride) eightRows(pointer reg.Register) [2]reg.Register {
	second := build.GP64()
	build.LEAQ(s.row(pointer, 4), second)
	return [2]reg.Register{duplicate(pointer), second}
}
