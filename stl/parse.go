package stl

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Parse reads a formula. Its errors are of type [Error].
func Parse(text string) (*Formula, error) {
	if utf8.RuneCountInString(text) > MaxLength {
		return nil, &Error{MaxLength + 1, fmt.Sprintf("a formula may have %d characters and nest %d deep", MaxLength, MaxDepth)}
	}
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	p := &parser{text: []rune(text), tokens: tokens}
	root := p.truth(p.implication)
	if p.peek().kind != endToken {
		p.fail(p.peek(), "expected an operator or the formula's end, not %v", p.peek())
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Formula{Signals: p.signals, Ambiguity: p.slip(), root: root}, nil
}

// parser descends from the loosest operator to the tightest. After its first error it sees
// only the end, so that every rule returns at once.
type parser struct {
	text    []rune
	tokens  []token
	signals []Signal
	depth   int
	err     *Error
	slips
}

type rule func() *term

func (p *parser) fail(at token, format string, args ...any) *term {
	if p.err == nil {
		p.err = &Error{at.column, fmt.Sprintf(format, args...)}
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return &term{operator: constant}
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	next := p.peek()
	if next.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return next
}

func (p *parser) accept(kinds ...string) bool {
	found := slices.Contains(kinds, p.peek().kind)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(kinds ...string) {
	if !p.accept(kinds...) {
		p.fail(p.peek(), "expected %q, not %v", kinds[0], p.peek())
	}
}

// nested applies a rule one level further down.
func (p *parser) nested(inner rule) rule {
	return func() *term {
		if p.depth == MaxDepth {
			return p.fail(p.peek(), "the formula nests more than %d deep", MaxDepth)
		}
		p.depth++
		defer func() { p.depth-- }()
		return inner()
	}
}

func (p *parser) truth(inner rule) *term {
	start := p.peek()
	return p.asTruth(start, inner())
}

// asTruth lets a bare name stand for a flag.
func (p *parser) asTruth(start token, t *term) *term {
	if t.operator == signal {
		return &term{operator: nonzero, right: t}
	} else if t.operator.isNumber() {
		p.fail(start, "this is a number where a condition is needed; compare it with something")
		return &term{operator: nonzero, right: t}
	}
	return t
}

func (p *parser) implication() *term {
	start, left := p.mark(), p.disjunction()
	connective := p.peek()
	if !p.accept("implies") {
		return left
	}
	t := &term{operator: or, left: p.asTruth(start.token, left).negated(), right: p.rightSide(connective, p.nested(p.implication))}
	p.widen(start)
	return t
}

func (p *parser) disjunction() *term {
	start, left := p.mark(), p.conjunction()
	for connective := p.peek(); p.accept("or", "|"); connective = p.peek() {
		left = &term{operator: or, left: p.asTruth(start.token, left), right: p.rightSide(connective, p.conjunction)}
		p.widen(start)
	}
	return left
}

func (p *parser) conjunction() *term {
	start, left := p.mark(), p.until()
	for connective := p.peek(); p.accept("and"); connective = p.peek() {
		left = &term{operator: and, left: p.asTruth(start.token, left), right: p.rightSide(connective, p.until)}
		if p.temporal == start.temporal {
			p.widen(start)
		}
	}
	return left
}

func (p *parser) until() *term {
	start, left := p.mark(), p.prefixed()
	if !p.accept("until") {
		return left
	}
	t := p.window(until)
	t.left, t.right = p.asTruth(start.token, left), p.covered(start, p.until)
	p.refuseInitially(start)
	return t
}

func (p *parser) prefixed() *term {
	var t *term
	start := p.mark()
	switch {
	case p.accept("not"):
		t = p.truth(p.nested(p.prefixed)).negated()
		p.widen(start)
		return t
	case p.atInitially():
		// A formula is judged at the first sample anyway, so the word only says that this is meant.
		p.initial, p.temporal = p.next(), p.temporal+1
		return p.covered(start, p.prefixed)
	case p.atLetterName():
		return p.comparison()
	case p.accept("always"):
		t = p.window(always)
	case p.accept("eventually"):
		t = p.window(eventually)
	default:
		return p.comparison()
	}
	operand := p.peek()
	t.right = p.covered(start, p.prefixed)
	p.refuseInitially(start)
	if end := p.peek().column; p.latest.end != end {
		p.latest = reach{operand: operand.column, end: end}
	}
	p.latest.outermost, p.latest.start = t, start.column
	return t
}

// atInitially tells the operator from a signal of that name, by the operand that follows.
func (p *parser) atInitially() bool {
	return strings.EqualFold(p.peek().text, "initially") &&
		slices.Contains([]string{nameToken, numberToken, "(", "|", "not", "always", "eventually", "true", "false"}, p.tokens[1].kind)
}

// refuseInitially fails if the temporal operator that began at the mark covers one.
func (p *parser) refuseInitially(start mark) {
	if p.initial.column >= start.column {
		p.fail(p.initial, "%v cannot stand inside always, eventually or until; write it before them, as in 'initially p implies always q'", p.initial)
	}
}

// atLetterName tells a force F or a gain G from the operators, by what follows.
func (p *parser) atLetterName() bool {
	text := p.peek().text
	return (text == "F" || text == "G") && slices.Contains([]string{"<", "<=", ">", ">=", "==", "!=", "+", "-", "*", "/", "^"}, p.tokens[1].kind)
}

func (p *parser) window(o operator) *term {
	p.temporal++
	t, open := &term{operator: o, to: infinity}, p.peek()
	if !p.accept("[") {
		return t
	}
	t.from = p.bound()
	p.expect(",", ":")
	if p.accept("inf") {
		p.expect("]", ")")
		return t
	}
	t.to = p.bound()
	if p.expect("]"); t.from > t.to {
		p.fail(open, "the window ends before it begins")
	}
	return t
}

func (p *parser) bound() float64 {
	const longest = 1e30
	next := p.next()
	if next.kind != numberToken || next.value > longest {
		p.fail(next, "a window's bound is a number from 0 to %g, not %v", longest, next)
	}
	return ticks(next.value)
}

var comparisons = map[string]operator{">": above, "<": above, ">=": atLeast, "<=": atLeast, "==": equal, "!=": unequal}

// comparison reads a chain such as 0 <= x < 5 as a conjunction.
func (p *parser) comparison() *term {
	start, left := p.mark(), p.sum()
	whole := left
	for first := true; ; first = false {
		kind := p.peek().kind
		o, compares := comparisons[kind]
		if !compares {
			return whole
		}
		p.next()
		link := &term{operator: o, left: p.asNumber(start.token, left), right: p.number(p.sum)}
		p.widen(start)
		if left = link.right; kind[0] == '<' {
			link.left, link.right = link.right, link.left
		}
		if !first {
			link = &term{operator: and, left: whole, right: link}
		}
		whole = link
	}
}
