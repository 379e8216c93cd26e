package stl

import (
	"fmt"
	"strings"
)

// slips is what the parser keeps to find the places that are seldom meant as they are read.
// None of it changes a formula's meaning.
type slips struct {
	// temporal counts the temporal operators so far, initially among them, and open those whose operand is being read.
	temporal, open int
	// latest is the last always or eventually to end.
	latest reach
	// apart is the column after a bracket around a temporal operator.
	apart int
	// initial is the last initially.
	initial token
	// bare has the conditions that no temporal operator covers so far.
	bare      []span
	ambiguity *Error
}

// span runs from one column up to another.
type span struct{ from, to int }

// reach is a chain of always and eventually: its outermost term, and the columns at which
// it starts, at which its innermost operand does, and of the token after that.
type reach struct {
	outermost           *term
	start, operand, end int
}

// mark is where a rule began, and how many temporal operators and bare conditions came before.
type mark struct {
	token
	temporal, bare int
}

func (p *parser) mark() mark { return mark{p.peek(), p.temporal, len(p.bare)} }

// widen makes one bare condition of all since the mark, if that has any and could stand under always.
func (p *parser) widen(start mark) {
	if len(p.bare) > start.bare && p.initial.column < start.column {
		p.bare = append(p.bare[:start.bare], span{start.column, p.peek().column})
	}
}

// covered reads a temporal operator's last operand, after which nothing since the mark is bare.
func (p *parser) covered(start mark, inner rule) *term {
	p.open++
	operand := p.truth(p.nested(inner))
	p.open, p.bare = p.open-1, p.bare[:start.bare]
	return operand
}

// rightSide reads what follows a connective, and notes if a temporal operator before it seems meant to cover it.
func (p *parser) rightSide(connective token, inner rule) *term {
	before, apart, start := p.latest, p.apart, p.mark()
	right := p.truth(inner)
	plain := p.temporal == start.temporal
	if plain && apart == connective.column {
		// The brackets of "(always p) and q" leave q out on purpose.
		p.bare, p.apart = p.bare[:start.bare], p.peek().column
	}
	if before.end != connective.column || p.ambiguity != nil || p.err != nil {
		return right
	}
	response := p.open == 0 && connective.kind != "and" && p.initial.column < start.column && !before.outermost.matches(right)
	if plain || response {
		operator, operand := p.between(before.start, before.operand), p.between(before.operand, before.end)
		rest := p.between(before.end, p.peek().column)
		p.ambiguity = &Error{connective.column, fmt.Sprintf("this can be read in two ways; write '%[1]s (%[2]s %[3]s)' or '(%[1]s %[2]s) %[3]s'", operator, operand, rest)}
	}
	return right
}

// matches reports whether a side begins with the same operator, and has an end to its window if that has.
func (t *term) matches(side *term) bool {
	for side.operator == and || side.operator == or {
		side = side.left
	}
	return side.operator == t.operator && (side.to == infinity) == (t.to == infinity)
}

// slip returns the first ambiguity of a formula that has been read.
func (p *parser) slip() *Error {
	if p.ambiguity != nil || len(p.bare) == 0 {
		return p.ambiguity
	}
	first := p.bare[0]
	return &Error{first.from, fmt.Sprintf(
		"this can be read in two ways; write 'always (%[1]s)' for every sample, or 'initially (%[1]s)' for the first alone", p.between(first.from, first.to))}
}

// between returns the text from one column up to another, on one line.
func (p *parser) between(from, to int) string {
	return strings.Join(strings.Fields(string(p.text[from-1:to-1])), " ")
}
