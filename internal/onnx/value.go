package onnx

import "math"

// Value is a tensor in a graph that is being built. Where a method takes any, that is a Value
// or a number, which becomes a scalar of the fitting type. Reductions keep their axis.
type Value struct {
	b    *Builder
	name string
	kind Type
}

func (v Value) like(operand any) Value {
	switch x := operand.(type) {
	case int:
		return v.b.Scalar(v.kind, float64(x))
	case float32:
		return v.b.Scalar(v.kind, float64(x))
	case float64:
		return v.b.Scalar(v.kind, x)
	}
	return operand.(Value)
}

// op applies an operator whose result has v's type.
func (v Value) op(name string, attributes Attributes, others ...any) Value {
	result := v.b.fresh(name, v.kind)
	node := Node{Op: name, Attributes: attributes, Inputs: []string{v.name}, Outputs: []string{result.name}}
	for _, other := range others {
		node.Inputs = append(node.Inputs, v.like(other).name)
	}
	*v.b.nodes = append(*v.b.nodes, node)
	return result
}

func (v Value) as(kind Type) Value {
	v.kind = kind
	return v
}

func (v Value) ints(values ...int) Value { return Vector(v.b, Int64, values...) }

// Add is v + w.
func (v Value) Add(w any) Value { return v.op("Add", nil, w) }

// Sub is v − w.
func (v Value) Sub(w any) Value { return v.op("Sub", nil, w) }

// Mul is v × w.
func (v Value) Mul(w any) Value { return v.op("Mul", nil, w) }

// Div is v ÷ w.
func (v Value) Div(w any) Value { return v.op("Div", nil, w) }

// Mod is the remainder of whole numbers.
func (v Value) Mod(w any) Value { return v.op("Mod", nil, w) }

// Min is the smaller of each pair.
func (v Value) Min(w any) Value { return v.op("Min", nil, w) }

// Max is the larger of each pair.
func (v Value) Max(w any) Value { return v.op("Max", nil, w) }

// And holds where both do.
func (v Value) And(w any) Value { return v.op("And", nil, w) }

// Or holds where either does.
func (v Value) Or(w any) Value { return v.op("Or", nil, w) }

// MatMul multiplies v's rows by a matrix.
func (v Value) MatMul(w any) Value { return v.op("MatMul", nil, w) }

// Equal holds where v = w.
func (v Value) Equal(w any) Value { return v.op("Equal", nil, w).as(Bool) }

// Less holds where v < w.
func (v Value) Less(w any) Value { return v.op("Less", nil, w).as(Bool) }

// Greater holds where v > w.
func (v Value) Greater(w any) Value { return v.op("Greater", nil, w).as(Bool) }

// Abs is |v|.
func (v Value) Abs() Value { return v.op("Abs", nil) }

// Neg is −v.
func (v Value) Neg() Value { return v.op("Neg", nil) }

// Not holds where v does not.
func (v Value) Not() Value { return v.op("Not", nil) }

// Sign is −1, 0 or 1.
func (v Value) Sign() Value { return v.op("Sign", nil) }

// Floor rounds down.
func (v Value) Floor() Value { return v.op("Floor", nil) }

// Log is the natural logarithm.
func (v Value) Log() Value { return v.op("Log", nil) }

// Exp is e to the power of v.
func (v Value) Exp() Value { return v.op("Exp", nil) }

// Sin is the sine.
func (v Value) Sin() Value { return v.op("Sin", nil) }

// Sqrt is the square root.
func (v Value) Sqrt() Value { return v.op("Sqrt", nil) }

// Range counts from 0 to below the scalar v.
func (v Value) Range() Value { return v.like(0).op("Range", nil, v, 1) }

// Relu is v, or 0 if that is more.
func (v Value) Relu() Value { return v.op("Relu", nil) }

// Clamp keeps v within bounds.
func (v Value) Clamp(low, high any) Value { return v.Max(low).Min(high) }

// From is w − v.
func (v Value) From(w any) Value { return v.like(w).op("Sub", nil, v) }

// Inverse is 1 ÷ v.
func (v Value) Inverse() Value { return v.like(1).Div(v) }

// If is v where the condition holds, and otherwise elsewhere.
func (v Value) If(condition Value, otherwise any) Value {
	return condition.op("Where", nil, v, v.like(otherwise)).as(v.kind)
}

// Cast converts v.
func (v Value) Cast(kind Type) Value { return v.op("Cast", Attributes{"to": int(kind)}).as(kind) }

// Sum adds along an axis.
func (v Value) Sum(axis int) Value { return v.op("ReduceSum", nil, v.ints(axis)) }

// Product multiplies along an axis.
func (v Value) Product(axis int) Value { return v.op("ReduceProd", Attributes{"axes": []int{axis}}) }

// Highest is the maximum along an axis.
func (v Value) Highest(axis int) Value { return v.op("ReduceMax", Attributes{"axes": []int{axis}}) }

// ArgMax is the position of the first maximum along an axis.
func (v Value) ArgMax(axis int) Value { return v.op("ArgMax", Attributes{"axis": axis}).as(Int64) }

// CumSum is the running sum along an axis.
func (v Value) CumSum(axis int) Value { return v.op("CumSum", nil, v.b.Scalar(Int64, float64(axis))) }

// Top has the positions of the highest values along the last axis, highest first.
func (v Value) Top(count int) Value {
	v.op("TopK", nil, v.ints(count))
	node, positions := &(*v.b.nodes)[len(*v.b.nodes)-1], v.b.fresh("TopK", Int64)
	node.Outputs = append(node.Outputs, positions.name)
	return positions
}

// Shape lists v's dimensions.
func (v Value) Shape() Value { return v.op("Shape", nil).as(Int64) }

// Reshape changes the shape. 0 keeps a dimension, and −1 takes what is left.
func (v Value) Reshape(shape ...int) Value { return v.op("Reshape", nil, v.ints(shape...)) }

// Expand repeats v to fit a shape.
func (v Value) Expand(shape Value) Value { return v.op("Expand", nil, shape) }

// Swap exchanges the last two of three axes.
func (v Value) Swap() Value { return v.op("Transpose", Attributes{"perm": []int{0, 2, 1}}) }

// End is past the end of any axis.
const End = math.MaxInt32

// Slice keeps a range of an axis.
func (v Value) Slice(axis, first, end int) Value {
	return v.op("Slice", nil, v.ints(first), v.ints(end), v.ints(axis))
}

// Concat joins others to v along an axis.
func (v Value) Concat(axis int, others ...any) Value {
	return v.op("Concat", Attributes{"axis": axis}, others...)
}

// Rows replaces each index by that row of v.
func (v Value) Rows(indices Value) Value { return v.op("Gather", nil, indices) }

// At takes what lies at a scalar index along an axis, which goes.
func (v Value) At(axis int, index Value) Value {
	return v.op("Gather", Attributes{"axis": axis}, index)
}

// Keep has the rows of v for which a vector of conditions holds.
func (v Value) Keep(conditions Value) Value {
	return v.op("Compress", Attributes{"axis": 0}, conditions)
}

// Pick replaces each index by the element of v that lies there along an axis.
func (v Value) Pick(axis int, indices Value) Value {
	return v.op("GatherElements", Attributes{"axis": axis}, indices)
}

// Put is v with the elements that Pick would take replaced.
func (v Value) Put(axis int, indices, values Value) Value {
	return v.op("ScatterElements", Attributes{"axis": axis}, indices, values)
}
