package scenario

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

var functions = map[string]func(float64) float64{
	"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "sqrt": math.Sqrt, "sin": math.Sin, "cos": math.Cos,
}

// answered flags a result that is no usable number, so that it cannot pass for a failed assertion.
func answered(slots []float64, result float64) float64 {
	if math.Abs(result) <= env.MaxValue {
		return result
	}
	slots[slotTrouble] = 1
	return 0
}

func unary(operator string, x eval) term {
	switch operator {
	case "-":
		return term{eval: func(v []float64) float64 { return 0 - x(v) }}
	case "+":
		return term{eval: x}
	}
	return term{kind: boolean, eval: func(v []float64) float64 { return numeric.Truth(x(v) == 0) }}
}

func operate(operator string, a, b eval) (t term, known bool) {
	if compare := comparison(operator, a, b); compare != nil {
		return term{kind: boolean, eval: compare}, true
	}
	switch operator {
	case "+":
		t.eval = func(v []float64) float64 { return answered(v, a(v)+b(v)) }
	case "-":
		t.eval = func(v []float64) float64 { return answered(v, a(v)-b(v)) }
	case "*":
		t.eval = func(v []float64) float64 { return answered(v, a(v)*b(v)) }
	case "/":
		t.eval = func(v []float64) float64 { return answered(v, a(v)/b(v)) }
	case "%":
		t.eval = func(v []float64) float64 { return answered(v, math.Mod(a(v), b(v))) }
	case "**", "^":
		t.eval = func(v []float64) float64 { return answered(v, math.Pow(a(v), b(v))) }
	case "min":
		t.eval = func(v []float64) float64 { return min(a(v), b(v)) }
	case "max":
		t.eval = func(v []float64) float64 { return max(a(v), b(v)) }
	}
	return t, t.eval != nil
}

func comparison(operator string, a, b eval) eval {
	switch operator {
	case "&&":
		return func(v []float64) float64 { return numeric.Truth(a(v) != 0 && b(v) != 0) }
	case "||":
		return func(v []float64) float64 { return numeric.Truth(a(v) != 0 || b(v) != 0) }
	case "<":
		return func(v []float64) float64 { return numeric.Truth(a(v) < b(v)) }
	case "<=":
		return func(v []float64) float64 { return numeric.Truth(a(v) <= b(v)) }
	case ">":
		return func(v []float64) float64 { return numeric.Truth(a(v) > b(v)) }
	case ">=":
		return func(v []float64) float64 { return numeric.Truth(a(v) >= b(v)) }
	}
	return nil
}
