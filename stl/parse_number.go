package stl

import (
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

var (
	arithmetic = map[string]operator{"+": add, "-": subtract, "*": multiply, "/": divide}
	functions  = map[string]operator{"abs": absolute, "sqrt": squareRoot, "min": least, "max": greatest}
)

func (p *parser) number(inner rule) *term {
	start := p.peek()
	return p.asNumber(start, inner())
}

func (p *parser) asNumber(start token, t *term) *term {
	if !t.operator.isNumber() {
		return p.fail(start, "this is a condition where a number is needed")
	}
	return t
}

func (p *parser) sum() *term     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *term { return p.chain(p.signed, "*", "/") }

func (p *parser) chain(operand rule, kinds ...string) *term {
	start, left := p.peek(), operand()
	for slices.Contains(kinds, p.peek().kind) {
		o := arithmetic[p.next().kind]
		left = &term{operator: o, left: p.asNumber(start, left), right: p.number(operand)}
	}
	return left
}

func (p *parser) signed() *term {
	if p.accept("-") {
		return &term{operator: subtract, left: &term{operator: constant}, right: p.number(p.nested(p.signed))}
	} else if p.accept("+") {
		return p.number(p.nested(p.signed))
	}
	start, base := p.peek(), p.primary()
	if !p.accept("^") {
		return base
	}
	return &term{operator: power, left: p.asNumber(start, base), right: p.number(p.nested(p.signed))}
}

func (p *parser) primary() *term {
	temporal, next := p.temporal, p.next()
	switch {
	case next.kind == numberToken:
		return &term{operator: constant, value: next.value}
	case next.kind == "true":
		return &term{operator: zero, right: &term{operator: constant}}
	case next.kind == "false":
		return &term{operator: nonzero, right: &term{operator: constant}}
	case next.kind == "(":
		t := p.enclosed(p.implication, ")")
		if p.temporal > temporal {
			p.apart = p.peek().column
		}
		return t
	case next.kind == "|":
		return &term{operator: absolute, right: p.enclosed(func() *term { return p.number(p.sum) }, "|")}
	case next.kind == nameToken && p.accept("("):
		return p.call(next)
	case next.kind == nameToken || slices.Contains([]string{"F", "G", "U"}, next.text):
		index := slices.IndexFunc(p.signals, func(s Signal) bool { return s.Name == next.name() })
		if index < 0 {
			index, p.signals = len(p.signals), append(p.signals, Signal{next.name(), next.column})
		}
		p.bare = append(p.bare, span{next.column, p.peek().column})
		return &term{operator: signal, signal: index}
	}
	return p.fail(next, "expected a name, a number or a bracket, not %v", next)
}

func (p *parser) enclosed(inner rule, closer string) *term {
	t := p.nested(inner)()
	p.expect(closer)
	return t
}

func (p *parser) call(name token) *term {
	o, known := functions[name.text]
	if !known {
		words := append(slices.Sorted(maps.Keys(functions)), "always", "eventually", "not")
		return p.fail(name, "there is no function %v; %s", name, setting.Suggest(name.text, words))
	}
	argument := p.nested(p.sum)
	t := p.number(argument)
	if o == absolute || o == squareRoot {
		t = &term{operator: o, right: t}
	} else {
		p.expect(",")
		for more := true; more; more = p.accept(",") {
			t = &term{operator: o, left: t, right: p.number(argument)}
		}
	}
	p.expect(")")
	return t
}
