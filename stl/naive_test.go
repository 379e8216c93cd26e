package stl

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// sample has whole-number times, so the reference needs no rounding.
type sample struct {
	time   int
	values [2]float64
}

// estimate bounds a robustness over all that a trace has not shown. Holds and fails say
// what is certain, by Boolean rules of their own.
type estimate struct {
	low, high    float64
	holds, fails bool
}

var unknown = estimate{low: math.Inf(-1), high: math.Inf(1)}

func not(e estimate) estimate { return estimate{-e.high, -e.low, e.fails, e.holds} }
func both(a, b estimate) estimate {
	return estimate{min(a.low, b.low), min(a.high, b.high), a.holds && b.holds, a.fails || b.fails}
}
func either(a, b estimate) estimate { return not(both(not(a), not(b))) }

var certain = estimate{math.Inf(1), math.Inf(1), true, false}

// reference is a formula's text and its meaning, straight from the definitions.
type reference struct {
	text string
	at   func(trace []sample, i int, ended bool) estimate
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomComparison(random *rand.Rand) reference {
	sides := map[string]func(x, y float64) float64{
		"x": func(x, _ float64) float64 { return x }, "y": func(_, y float64) float64 { return y },
		"x − y": func(x, y float64) float64 { return x - y }, "|x| * 2 - y / 2": func(x, y float64) float64 { return math.Abs(x)*2 - y/2 },
		"-x^2 + max(x, y, 1)": func(x, y float64) float64 { return -x*x + max(x, y, 1) },
	}
	side := pick(random, "x", "y", "x − y", "|x| * 2 - y / 2", "-x^2 + max(x, y, 1)")
	relation, limit := pick(random, "<", "≤", ">", ">=", ">", "<=", "==", "!="), float64(random.IntN(7)-3)
	return reference{fmt.Sprintf("%s %s %v", side, relation, limit), func(trace []sample, i int, _ bool) estimate {
		value := sides[side](trace[i].values[0], trace[i].values[1])
		robustness, holds := value-limit, false
		switch relation {
		case "<":
			robustness, holds = -robustness, value < limit
		case "≤", "<=":
			robustness, holds = -robustness, value <= limit
		case ">":
			holds = value > limit
		case ">=":
			holds = value >= limit
		case "==":
			robustness, holds = -math.Abs(robustness), value == limit
		case "!=":
			robustness, holds = math.Abs(robustness), value != limit
		}
		return estimate{robustness, robustness, holds, !holds}
	}}
}

// naiveUntil tries every sample of the window. One that is unfilled or empty has an unknown sample too.
func naiveUntil(left, right func([]sample, int, bool) estimate, from, to int) func([]sample, int, bool) estimate {
	return func(trace []sample, i int, ended bool) estimate {
		best, held, entered := not(certain), certain, false
		for j := i; j < len(trace) && trace[j].time-trace[i].time <= to; j++ {
			if trace[j].time-trace[i].time >= from {
				best, entered = either(best, both(held, right(trace, j, ended))), true
			}
			held = both(held, left(trace, j, ended))
		}
		if filled := trace[len(trace)-1].time-trace[i].time >= to || ended && to == math.MaxInt; !filled || !entered {
			best = either(best, both(held, unknown))
		}
		return best
	}
}

func randomFormula(random *rand.Rand, depth, widest int) reference {
	if depth == 0 || random.IntN(8) == 0 {
		return randomComparison(random)
	}
	a, b := randomFormula(random, depth-1, widest), randomFormula(random, depth-1, widest)
	from, to, window := pick(random, 0, random.IntN(4)), math.MaxInt, ""
	if random.IntN(4) > 0 {
		to = from + random.IntN(widest)
		window = fmt.Sprintf("[%v,%v]", float64(from)/10, float64(to)/10)
	} else if from > 0 {
		window = fmt.Sprintf("[%v, inf)", float64(from)/10)
	}
	truth := func([]sample, int, bool) estimate { return certain }
	notA := func(t []sample, i int, ended bool) estimate { return not(a.at(t, i, ended)) }
	binary := func(word string) string { return "(" + a.text + ") " + word + " (" + b.text + ")" }
	switch random.IntN(8) {
	case 0:
		return reference{pick(random, "not", "!", "¬") + " (" + a.text + ")", notA}
	case 1:
		return reference{binary(pick(random, "and", "&&", `/\`)), func(t []sample, i int, e bool) estimate { return both(a.at(t, i, e), b.at(t, i, e)) }}
	case 2:
		return reference{binary(pick(random, "or", "||", "|")), func(t []sample, i int, e bool) estimate { return either(a.at(t, i, e), b.at(t, i, e)) }}
	case 3:
		return reference{binary(pick(random, "implies", "->", "→")), func(t []sample, i int, e bool) estimate { return either(notA(t, i, e), b.at(t, i, e)) }}
	case 4:
		return reference{pick(random, "F", "eventually", "<>") + window + " (" + a.text + ")", naiveUntil(truth, a.at, from, to)}
	case 5, 6:
		violated := naiveUntil(truth, notA, from, to)
		return reference{pick(random, "G", "always", "[]") + window + " (" + a.text + ")", func(t []sample, i int, e bool) estimate { return not(violated(t, i, e)) }}
	}
	return reference{binary(pick(random, "U", "until") + window), naiveUntil(a.at, b.at, from, to)}
}

// randomTrace has small whole values, which often tie with a limit. Its times are in tenths.
func randomTrace(random *rand.Rand, length int) (trace []sample, flat []float64) {
	time, longestGap := random.IntN(50), pick(random, 1, 3)
	for range length {
		s := sample{time, [2]float64{float64(random.IntN(9) - 4), float64(random.IntN(9) - 4)}}
		trace, flat = append(trace, s), append(flat, float64(time)*0.1, s.values[0], s.values[1])
		time += 1 + random.IntN(longestGap)
	}
	return trace, flat
}
