package stl

import (
	"fmt"
	"strings"
)

// reach has the columns at which a chain of always and eventually starts, at which its
// innermost operand does, and of the token after that.
type reach struct{ start, operand, end int }

// rightSide reads what follows a connective, and notes if a temporal operator before it seems meant to cover it.
func (p *parser) rightSide(connective token, inner rule) *term {
	before, temporal := p.latest, p.temporal
	right := p.truth(inner)
	if before.end == connective.column && p.temporal == temporal && p.ambiguity == nil && p.err == nil {
		operator, operand := p.between(before.start, before.operand), p.between(before.operand, before.end)
		rest := p.between(before.end, p.peek().column)
		p.ambiguity = &Error{connective.column, fmt.Sprintf("this can be read in two ways; write '%[1]s (%[2]s %[3]s)' or '(%[1]s %[2]s) %[3]s'", operator, operand, rest)}
	}
	return right
}

// between returns the text from one column up to another, on one line.
func (p *parser) between(from, to int) string {
	return strings.Join(strings.Fields(string(p.text[from-1:to-1])), " ")
}
