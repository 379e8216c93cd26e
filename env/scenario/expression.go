package scenario

import (
	"slices"

	"github.com/gauntlet/gauntlet/internal/expression"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// maxTerms bounds all of a model's expressions together, with definitions written out.
const maxTerms = 1_000_000

// eval computes a value from the slots, and can reach nothing else.
type eval func(slots []float64) float64

// term is a compiled expression.
type term struct {
	eval eval
	kind kind
	// variable is set if the term is just that, literal if it is written out, and isFault if it is "fault".
	variable         *variable
	literal, isFault bool
	// passed marks an argument of a definition, which may well be compared with a word that it never is.
	passed bool
}

func constant(k kind, value float64) term {
	return term{kind: k, literal: true, eval: func([]float64) float64 { return value }}
}

func slotValue(slot int) eval { return func(v []float64) float64 { return v[slot] } }

// scope says where an expression stands, and gathers what it reads.
type scope struct {
	key                               string
	inHandler, inReward, inPlainSight bool
	emits                             []string
	bound                             map[string]term
	within                            []string
	reads, writes                     []*variable
}

func (c *compiler) parse(key, text string) *expression.Node {
	tree, err := expression.Parse(text)
	if err != nil {
		c.fail(key, "cannot read the expression %.80q: %.120v", text, err)
		return &expression.Node{}
	}
	return tree
}

func (c *compiler) expression(s *scope, text string) term { return c.term(s, c.parse(s.key, text)) }

// condition compiles a number or a truth.
func (c *compiler) condition(s *scope, text string) eval {
	return c.numeric(s, c.parse(s.key, text))
}

func (c *compiler) optional(key, text string) eval {
	if text == "" {
		return nil
	}
	return c.condition(&scope{key: key}, text)
}

func (c *compiler) numeric(s *scope, node *expression.Node) eval {
	t := c.term(s, node)
	if t.kind == word {
		c.fail(s.key, "a word stands at column %d, where a number or a condition is needed", node.Column)
	}
	return t.eval
}

func (c *compiler) refuse(s *scope, format string, args ...any) term {
	c.fail(s.key, format, args...)
	return constant(number, 0)
}

func (c *compiler) term(s *scope, node *expression.Node) term {
	if c.expanded++; c.expanded > maxTerms || c.err != nil {
		return c.refuse(s, "with definitions written out, the expressions have more than the limit of %d terms", maxTerms)
	}
	switch node.Kind {
	case expression.Number:
		return constant(number, node.Value)
	case expression.Boolean:
		return constant(boolean, node.Value)
	case expression.String:
		c.quoted[node.Text] = true
		return constant(word, c.word(node.Text))
	case expression.Name:
		return c.named(s, node.Text)
	case expression.Unary:
		return unary(node.Text, c.numeric(s, node.Children[0]))
	case expression.Binary:
		return c.binary(s, node.Text, node.Children[0], node.Children[1])
	case expression.Conditional:
		return c.conditional(s, node.Children)
	case expression.Call:
		return c.apply(s, node.Text, node.Children)
	default:
		return c.refuse(s, "what stands at column %d is not among the expressions that a model may use", node.Column)
	}
}

var rewardSlots = map[string]int{
	"failed": slotFailed, "fresh": slotFresh + int(transitions), "fresh_states": slotFresh + int(states), "fresh_pairs": slotFresh + int(pairs),
}

func (c *compiler) named(s *scope, name string) term {
	if t, ok := s.bound[name]; ok {
		t.passed = true
		return t
	}
	slot, ofReward := rewardSlots[name]
	switch {
	case c.defs[name] != nil:
		return c.expand(s, c.defs[name], nil)
	case ofReward && !s.inReward:
		return c.refuse(s, "only rl.reward may read %s", name)
	case ofReward:
		s.reads = append(s.reads, &variable{slot: slot})
		return term{eval: slotValue(slot)}
	case name == "fault" && !s.inHandler:
		return c.refuse(s, "only the system's handlers may read fault")
	case name == "fault":
		return term{isFault: true, kind: word, eval: constant(word, c.word(name)).eval}
	}
	v := c.lookUp(s.key, name)
	switch {
	case v == nil:
		return constant(number, 0)
	case v.role == adaptation && s.inHandler && !s.inReward:
		return c.refuse(s, "a handler may not read %s, which is the oracle's expectation", name)
	case v.role == system && s.inPlainSight:
		return c.refuse(s, "the tester may not observe %s; copy what it may see to a variable", name)
	}
	if v.judged = v.judged || !s.inHandler; !slices.Contains(s.reads, v) {
		s.reads = append(s.reads, v)
	}
	return term{eval: slotValue(v.slot), kind: v.kind, variable: v}
}

func (c *compiler) conditional(s *scope, parts []*expression.Node) term {
	holds, yes, no := c.numeric(s, parts[0]), c.term(s, parts[1]), c.term(s, parts[2])
	if (yes.kind == word) != (no.kind == word) {
		return c.refuse(s, "one branch of ?: is %s and the other %s", yes.kind, no.kind)
	}
	return term{kind: min(yes.kind, no.kind), eval: func(v []float64) float64 {
		if holds(v) != 0 {
			return yes.eval(v)
		}
		return no.eval(v)
	}}
}

func (c *compiler) binary(s *scope, operator string, left, right *expression.Node) term {
	switch operator {
	case "==":
		return c.equal(s, c.term(s, left), c.term(s, right))
	case "!=":
		return unary("!", c.equal(s, c.term(s, left), c.term(s, right)).eval)
	case "in":
		return c.member(s, left, right)
	}
	t, ok := operate(operator, c.numeric(s, left), c.numeric(s, right))
	if !ok {
		return c.refuse(s, "the operator %s is not among those that a model may use", operator)
	}
	return t
}

func (c *compiler) member(s *scope, left, right *expression.Node) term {
	if right.Kind == expression.Binary && right.Text == ".." {
		x, low, high := c.numeric(s, left), c.numeric(s, right.Children[0]), c.numeric(s, right.Children[1])
		return term{kind: boolean, eval: func(v []float64) float64 {
			value := x(v)
			return numeric.Truth(low(v) <= value && value <= high(v))
		}}
	}
	if right.Kind != expression.List {
		return c.refuse(s, "\"in\" needs a list such as [1, 2] or a range such as 1..5")
	}
	found := constant(boolean, 0)
	for _, node := range right.Children {
		found, _ = operate("||", found.eval, c.equal(s, c.term(s, left), c.term(s, node)).eval)
	}
	return found
}

func (c *compiler) equal(s *scope, a, b term) term {
	if a.literal || b.isFault {
		a, b = b, a
	}
	switch {
	case (a.kind == word) != (b.kind == word):
		return c.refuse(s, "compares %s with %s", a.kind, b.kind)
	case a.isFault && !b.literal:
		return c.refuse(s, "fault can only be compared with a name in quotes")
	case a.isFault:
		name := c.words[int(b.eval(nil))]
		if i := slices.Index(c.faults, name); i >= 0 {
			return term{kind: boolean, eval: slotValue(c.faultSlots[i])}
		}
		return c.refuse(s, "there is no fault %q; %s", name, setting.Suggest(name, c.faults))
	case a.variable != nil && b.literal:
		slot, value := a.variable.slot, b.eval(nil)
		if a.kind == word && !a.passed && !b.passed && a.variable.index(value) < 0 {
			name := c.words[int(value)]
			c.suspect(s.key, "%s is never %q; %s", a.variable.name, name, setting.Suggest(name, c.valueNames(a.variable)))
		}
		return term{kind: boolean, eval: func(v []float64) float64 { return numeric.Truth(v[slot] == value) }}
	}
	return term{kind: boolean, eval: func(v []float64) float64 { return numeric.Truth(a.eval(v) == b.eval(v)) }}
}

// apply compiles a call of a definition or a function.
func (c *compiler) apply(s *scope, name string, args []*expression.Node) term {
	switch function := functions[name]; {
	case c.defs[name] != nil:
		return c.expand(s, c.defs[name], args)
	case name == "within" && len(args) == 2:
		return c.within(s, c.term(s, args[0]), c.term(s, args[1]))
	case (name == "min" || name == "max") && len(args) > 0:
		result := term{eval: c.numeric(s, args[0])}
		for _, arg := range args[1:] {
			result, _ = operate(name, result.eval, c.numeric(s, arg))
		}
		return result
	case function != nil && len(args) == 1:
		x := c.numeric(s, args[0])
		return term{eval: func(v []float64) float64 { return answered(v, function(x(v))) }}
	}
	return c.refuse(s, "there is no function %s of %d arguments; a model has its defs, min, max, abs, floor, ceil, round, sqrt, sin, cos and within", name, len(args))
}

// arguments compiles what stands between a call statement's brackets.
func (c *compiler) arguments(s *scope, text string) (args []term) {
	list := c.parse(s.key, "["+text+"]")
	if list.Kind != expression.List {
		c.fail(s.key, "cannot read the arguments %.80q", text)
		return nil
	}
	for _, node := range list.Children {
		args = append(args, c.term(s, node))
	}
	return args
}

// readable reports whether text is a whole expression.
func readable(text string) bool {
	_, err := expression.Parse(text)
	return err == nil
}
