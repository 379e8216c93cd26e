package torch

import (
	"math"
	"unsafe"
)

// tensor is a handle that libtorch gave out.
type tensor uintptr

// caller makes calls into libtorch from one thread. C reads and writes its fields, so it
// lives on the heap, where nothing moves.
type caller struct {
	lib   *library
	place place

	arguments [8]uintptr
	stack     [15]value
	layout    layout
	created   uintptr
	data      *float32
}

func address[T any](pointer *T) uintptr { return uintptr(unsafe.Pointer(pointer)) }

func failed(status uintptr) bool { return int32(status) != 0 }

func (c *caller) fail(call string) { panic(&Failure{Device: c.place.String(), Call: call}) }

// status copies the arguments so that the callers' own stay off the heap.
func (c *caller) status(f function, arguments ...uintptr) uintptr {
	return invoke(f.address, c.arguments[:copy(c.arguments[:], arguments)]...)
}

func (c *caller) call(f function, arguments ...uintptr) {
	if failed(c.status(f, arguments...)) {
		c.fail(f.name)
	}
}

// create calls a function whose last parameter receives its result.
func (c *caller) create(f function, arguments ...uintptr) uintptr {
	c.call(f, append(append(c.arguments[:0], arguments...), address(&c.created))...)
	return c.created
}

func (c *caller) fill(t tensor, number float32) {
	if c.lib.fill(t, float64(number)) != 0 {
		c.fail("fill")
	}
}

// copy converts and broadcasts. It does not wait for a GPU.
func (c *caller) copy(dst, src tensor) { c.call(c.lib.copy, uintptr(dst), uintptr(src), 1) }

func (c *caller) zero(t tensor) { c.call(c.lib.zero, uintptr(t)) }

// product sets dst = left·right. It is the one common operator that C reaches without the dispatcher.
func (c *caller) product(dst, left, right tensor) {
	f := &c.lib.cpuProduct
	if c.place.cuda {
		f = &c.lib.cudaProduct
	}
	c.call(*f, uintptr(dst), uintptr(left), uintptr(right))
}

// value is an argument of an operator. The dispatcher frees whatever one points to.
type value uint64

const (
	none, no, yes value = 0, 0, 1
	// unreduced and averaged are the reductions of a loss.
	unreduced, averaged value = 0, 1
)

func float(number float64) value { return value(math.Float64bits(number)) }

// lend returns a second handle, for the dispatcher to consume.
func (c *caller) lend(t tensor) value { return value(c.create(c.lib.newHandle, uintptr(t))) }

func (c *caller) list(items ...value) value {
	list := c.create(c.lib.newList, uintptr(len(items)))
	for _, item := range items {
		c.call(c.lib.pushBack, list, uintptr(item))
	}
	return value(list)
}

func (c *caller) listOf(t tensor) value { return c.list(c.lend(t)) }

// some wraps an optional argument that is present.
func (c *caller) some(v value) value {
	cell := c.status(c.lib.malloc, unsafe.Sizeof(v))
	**(**value)(unsafe.Pointer(&cell)) = v
	return value(cell)
}

// operator is an overload from PyTorch's native_functions.yaml. The stable interface
// cannot pass a Scalar, which rules out add, addmm and threshold_backward.
type operator struct {
	// name and overload end in a zero byte, for C.
	name, overload string
	returnsTensor  bool
}

func aten(name, overload string) *operator {
	return &operator{"aten::" + name + "\x00", overload + "\x00", true}
}

func atenWithoutResult(name, overload string) *operator {
	op := aten(name, overload)
	op.returnsTensor = false
	return op
}

// interfaceVersion tells libtorch that values are encoded as in 2.10.
const interfaceVersion uint64 = 2<<56 | 10<<48

// dispatch runs an operator, given every argument of its schema.
func (c *caller) dispatch(op *operator, arguments ...value) {
	copy(c.stack[:], arguments)
	version := interfaceVersion
	name, overload := address(unsafe.StringData(op.name)), address(unsafe.StringData(op.overload))
	if failed(c.status(c.lib.dispatch, name, overload, address(&c.stack), uintptr(version))) {
		c.fail(op.name[:len(op.name)-1])
	}
	if op.returnsTensor {
		c.call(c.lib.deleteTensor, uintptr(c.stack[0]))
	}
}

// apply is dispatch for an operator that takes nothing but tensors.
func (c *caller) apply(op *operator, tensors ...tensor) {
	var arguments [4]value
	for i, t := range tensors {
		arguments[i] = c.lend(t)
	}
	c.dispatch(op, arguments[:len(tensors)]...)
}
