package scenario

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// maxStatement bounds a statement's length in bytes.
const maxStatement = 4000

// statement returns errFailed for a failure of the system, and any other error for one of the model.
type statement func(p *play) error

var (
	assignment = regexp.MustCompile(`(?s)^((?:sut\.)?` + namePattern + `)\s*=([^=].*)$`)
	labelled   = regexp.MustCompile(`(?s)^([\pL\d_][\pL\d_ -]*?)\s*:(.+)$`)
	oneWord    = regexp.MustCompile(`^[\pL\d_][\pL\d_-]*$`)
)

func (c *compiler) statements(key string, texts []string) []statement {
	return c.block(&scope{}, key, texts)
}

func (c *compiler) block(s *scope, key string, texts []string) []statement {
	block := make([]statement, len(texts))
	for i, text := range texts {
		if s.key = setting.Path(key, i); len(text) > maxStatement {
			c.fail(s.key, "is longer than the limit of %d characters", maxStatement)
		}
		if c.err == nil {
			block[i] = c.statement(s, strings.TrimSpace(text))
		}
	}
	return block
}

func (c *compiler) statement(s *scope, text string) statement {
	if parts := assignment.FindStringSubmatch(text); parts != nil {
		return c.assign(s, parts[1], c.expression(s, parts[2]))
	}
	verb, rest, _ := strings.Cut(text, " ")
	rest = strings.TrimSpace(rest)
	switch {
	case verb == "if":
		return c.guarded(s, rest)
	case verb == "emit" && oneWord.MatchString(rest):
		event := intern(&c.events, rest)
		c.emitted[rest] = s.key
		intern(&s.emits, rest)
		return func(p *play) error {
			p.queue = append(p.queue, event)
			return nil
		}
	case s.inHandler:
		c.fail(s.key, "%.80q: a handler can only assign to sut.NAME and emit events", text)
		return nil
	case verb == "select", verb == "deselect":
		return c.selection(s.key, rest, verb == "select")
	case verb == "call" && heading.MatchString(rest):
		parts := heading.FindStringSubmatch(rest)
		return c.call(s, parts[1], c.arguments(s, parts[2]))
	case verb == "assert" && labelled.MatchString(rest):
		parts := labelled.FindStringSubmatch(rest)
		return c.assertion(s.key, parts[1], c.condition(s, parts[2]))
	case verb == "fail" && oneWord.MatchString(rest):
		return c.assertion(s.key, rest, constant(boolean, 0).eval)
	}
	c.fail(s.key, "%.80q is none of: name = EXPR, emit EVENT, call NAME, assert LABEL: EXPR, fail LABEL, select F, deselect F, if EXPR: STATEMENT; "+
		"within brackets, a statement with a comma needs quotes", text)
	return nil
}

// guarded splits at the first colon that has a whole expression before it.
func (c *compiler) guarded(s *scope, text string) statement {
	for i, r := range text {
		if r != ':' || !readable(text[:i]) {
			continue
		}
		key, holds, then := s.key, c.condition(s, text[:i]), c.statement(s, strings.TrimSpace(text[i+1:]))
		return func(p *play) error {
			if value, err := p.value(key, holds); value == 0 || err != nil {
				return err
			}
			return then(p)
		}
	}
	c.fail(s.key, "needs the form \"if EXPR: STATEMENT\"")
	return nil
}

func (c *compiler) assign(s *scope, name string, t term) statement {
	key, v := s.key, c.lookUp(s.key, name)
	switch {
	case v == nil:
		return nil
	case s.inHandler != (v.role == system):
		c.fail(key, "cannot assign %s: handlers assign the variables of sut, and nothing else does", name)
	case v.role != plain && v.role != feature && v.role != system:
		c.fail(key, "cannot assign %s, which only its machine changes", name)
	case (v.kind == word) != (t.kind == word):
		c.fail(key, "%s is %s, and cannot be given %s", name, v.kind, t.kind)
	case t.isFault:
		c.fail(key, "fault can only be compared with a name in quotes")
	case t.literal && v.index(t.eval(nil)) < 0:
		c.fail(key, outsideDomain, name, c.export(t.kind, t.eval(nil)), c.domain(v))
	}
	if v.varies = true; !slices.Contains(s.writes, v) {
		s.writes = append(s.writes, v)
	}
	return func(p *play) error {
		value, err := p.value(key, t.eval)
		switch {
		case err != nil:
			return err
		case v.index(value) < 0:
			return p.blame(key, outsideDomain, name, p.export(t.kind, value), p.domain(v))
		}
		// Adding zero turns a negative zero into the usual one, so that equal states look equal.
		p.slots[v.slot] = value + 0
		return nil
	}
}

const outsideDomain = "%s cannot be %v; its domain is %s"

func failureKind(spec *env.Spec, label string) int {
	if kind := slices.Index(spec.FailureNames(), label); kind >= 0 {
		return kind
	}
	spec.Failures = append(slices.Clip(spec.Failures), env.FailureKind{Name: label, Risk: 1})
	return len(spec.Failures) - 1
}

func (c *compiler) assertion(key, label string, holds eval) statement {
	kind := failureKind(&c.spec, label)
	return func(p *play) error {
		if value, err := p.value(key, holds); value != 0 || err != nil {
			return err
		}
		return p.failWith(kind)
	}
}
