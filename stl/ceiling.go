package stl

import "math"

// Range is a lowest and a highest value.
type Range struct{ Min, Max float64 }

var anything = Range{-infinity, infinity}

// Ceiling bounds the finite robustness of traces whose signals keep to the given ranges.
// It is infinite if they do not bound it.
func (f *Formula) Ceiling(ranges []Range) float64 { return f.root.ceiling(ranges) }

// Negated returns the formula that holds where f does not.
func (f *Formula) Negated() *Formula { return &Formula{Signals: f.Signals, root: f.root.negated()} }

func (t *term) ceiling(ranges []Range) float64 {
	switch {
	case t == nil:
		return -infinity
	case !t.operator.isComparison():
		return max(t.left.ceiling(ranges), t.right.ceiling(ranges))
	case t.left == nil:
		return 1
	}
	difference := (&term{operator: subtract, left: t.left, right: t.right}).span(ranges)
	switch t.operator {
	case equal:
		return Barely
	case unequal:
		return max(difference.Max, -difference.Min)
	}
	return difference.Max
}

func (t *term) span(ranges []Range) Range {
	switch t.operator {
	case constant:
		return Range{t.value, t.value}
	case signal:
		return ranges[t.signal]
	}
	right := t.right.span(ranges)
	switch t.operator {
	case absolute:
		return Range{max(right.Min, -right.Max, 0), max(right.Max, -right.Min)}
	case squareRoot:
		return Range{math.Sqrt(max(right.Min, 0)), math.Sqrt(max(right.Max, 0))}
	}
	left := t.left.span(ranges)
	holdsZero := func(r Range) bool { return r.Min <= 0 && 0 <= r.Max }
	if t.operator == divide && holdsZero(right) || t.operator == power && left.Min <= 0 && (right.Min != right.Max || right.Min < 0) {
		return anything
	}
	// Every operator left has its extremes at the corners or, for a power, at a base of zero.
	inner := left.Min
	if holdsZero(left) {
		inner = 0
	}
	values := []float64{left.Min, left.Min, left.Max, left.Max, inner}
	combine(t.operator, values, values, []float64{right.Min, right.Max, right.Min, right.Max, right.Min})
	span := Range{infinity, -infinity}
	for _, value := range values {
		if math.IsNaN(value) {
			return anything
		}
		span = Range{min(span.Min, value), max(span.Max, value)}
	}
	return span
}
