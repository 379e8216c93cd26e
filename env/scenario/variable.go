package scenario

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// maxValues bounds a list of values, and a range that the tester chooses from.
const maxValues = 1000

// kind is the type of a value. All are held as numbers: a word as its place in Model.words.
type kind uint8

const (
	number kind = iota
	boolean
	word
)

func (k kind) String() string { return [...]string{"a number", "true or false", "a word"}[k] }

// role says who may read and write a variable.
type role uint8

const (
	// inner variables are the interpreter's: counters, budgets, tokens and coordinates.
	inner role = iota
	plain
	feature
	stimulus
	adaptation
	system
)

// variable is one slot of the state. Its domain is values or, without any, the whole numbers from low to high.
type variable struct {
	name, key string
	slot      int
	kind      kind
	role      role
	values    []float64
	low, high float64
	weights   []float64
	// varies is false for one that keeps its init for ever.
	varies bool
	// judged is true once something other than a handler reads it.
	judged bool
}

func (v *variable) size() int {
	if v.values != nil {
		return len(v.values)
	}
	return int(v.high-v.low) + 1
}

func (v *variable) at(i int) float64 {
	if v.values != nil {
		return v.values[i]
	}
	return v.low + float64(i)
}

// index is -1 for a value outside the domain.
func (v *variable) index(value float64) int {
	if v.values != nil {
		return slices.Index(v.values, value)
	}
	if v.low <= value && value <= v.high && value == math.Trunc(value) {
		return int(value - v.low)
	}
	return -1
}

// export turns a value into a float64, a bool or a string.
func (m *Model) export(k kind, value float64) any {
	switch k {
	case boolean:
		return value != 0
	case word:
		return m.words[int(value)]
	}
	return value
}

func (m *Model) show(v *variable, value float64) string { return fmt.Sprint(m.export(v.kind, value)) }

// showAll lists the values of variables, as in "a=1, b=dark".
func (m *Model) showAll(variables []*variable, slots []float64) string {
	parts := make([]string, len(variables))
	for i, v := range variables {
		parts[i] = v.name + "=" + m.show(v, slots[v.slot])
	}
	return strings.Join(parts, ", ")
}

func (m *Model) domain(v *variable) string {
	if v.values == nil {
		return fmt.Sprintf("the whole numbers from %.0f to %.0f", v.low, v.high)
	}
	return strings.Join(m.valueNames(v), ", ")
}

func (m *Model) valueNames(v *variable) []string {
	names := make([]string, v.size())
	for i := range names {
		names[i] = m.show(v, v.at(i))
	}
	return names
}

// scratch adds a slot that is no part of the state.
func (c *compiler) scratch() int {
	c.initial = append(c.initial, 0)
	return len(c.initial) - 1
}

// keep adds a variable to the state, at its first value.
func (c *compiler) keep(v *variable) *variable {
	if v.values != nil {
		v.low, v.high = slices.Min(v.values), slices.Max(v.values)
	}
	v.slot, c.state = c.scratch(), append(c.state, v)
	c.initial[v.slot] = v.at(0)
	if v.name != "" {
		c.names[v.name] = v
	}
	switch v.role {
	case plain, feature, stimulus:
		c.context = append(c.context, v)
	case system:
		c.reported = append(c.reported, v)
	}
	return v
}

func (c *compiler) counter(high float64) *variable {
	return c.keep(&variable{high: high})
}

func (c *compiler) word(text string) float64 { return float64(intern(&c.words, text)) }

// literal reads a value as YAML would.
func (c *compiler) literal(text string) (kind, float64) {
	if value, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(value) <= 1e15 {
		return number, value + 0
	}
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		return boolean, numeric.Truth(lower == "true")
	}
	return word, c.word(text)
}

func (c *compiler) declareVariables() {
	for _, name := range c.document.Names("vars") {
		c.claim("vars."+name, name)
		v := c.variable(&variable{name: name, key: "vars." + name, role: plain}, c.Vars[name])
		if c.Vars[name].Init == "" {
			c.undecided = append(c.undecided, v)
		}
	}
}

func (c *compiler) variable(v *variable, written variableFile) *variable {
	switch {
	case (written.Range == nil) == (len(written.Values) == 0):
		c.fail(v.key, "needs either range or values")
	case len(written.Values) > maxValues:
		c.fail(v.key+".values", "has more than the limit of %d", maxValues)
		return v
	case written.Range != nil && written.Range[0] > written.Range[1]:
		c.fail(v.key+".range", "needs the lowest value first")
	case written.Range != nil:
		v.low, v.high = float64(written.Range[0]), float64(written.Range[1])
	}
	for i, text := range written.Values {
		k, value := c.literal(text)
		if i > 0 && k != v.kind || slices.Contains(v.values, value) {
			c.fail(setting.Path(v.key+".values", i), "%q is given twice, or is not %s like the one before", text, v.kind)
		}
		v.kind, v.values = k, append(v.values, value)
	}
	if c.err != nil {
		return v
	}
	c.keep(v)
	if v.weights = written.Weights; v.weights != nil && (written.Init != "" || v.role == system || len(v.weights) != v.size()) {
		c.fail(v.key+".weights", "needs one for each of the %d values, of a variable that the tester chooses", v.size())
	}
	if written.Init != "" {
		k, value := c.literal(written.Init)
		if c.initial[v.slot] = value; k != v.kind || v.index(value) < 0 {
			c.fail(v.key+".init", "%q is not among %s", written.Init, c.domain(v))
		}
	}
	return v
}

// lookUp finds a variable that a key names.
func (c *compiler) lookUp(key, name string) *variable {
	v := c.names[name]
	if v == nil {
		var known []string
		for _, v := range c.state {
			if v.name != "" {
				known = append(known, v.name)
			}
		}
		c.fail(key, "%q is unknown; %s", name, setting.Suggest(name, append(known, c.document.Names("defs")...)))
	}
	return v
}
