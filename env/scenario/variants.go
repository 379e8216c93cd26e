package scenario

import "slices"

// maxSearch bounds the values that one search for valid variants tries.
const maxSearch = 5_000_000

// solver finds out by backtracking whether variables can be given values that keep the rules.
type solver struct {
	variables []*variable
	// due has the rules that can be judged once each variable has its value.
	due  [][]eval
	read []bool
}

// newSolver leaves out the rules that read none of the variables.
func newSolver(variables []*variable, rules []rule) *solver {
	s := &solver{variables: variables, due: make([][]eval, len(variables)), read: make([]bool, len(variables))}
	for _, r := range rules {
		last := -1
		for _, v := range r.reads {
			if i := slices.Index(variables, v); i >= 0 {
				s.read[i], last = true, max(last, i)
			}
		}
		if last >= 0 {
			s.due[last] = append(s.due[last], r.holds)
		}
	}
	return s
}

// keeps reports whether variable i's value keeps the rules that are due with it.
func (s *solver) keeps(slots []float64, i int) bool {
	for _, holds := range s.due[i] {
		if holds(slots) == 0 {
			return false
		}
	}
	return true
}

// completes reports whether the variables from i on have values that fit those before. It leaves the
// slots as they were, and takes its effort from left, which ends below zero if that was too little.
func (s *solver) completes(slots []float64, i int, left *int) bool {
	for i < len(s.variables) && !s.read[i] {
		i++
	}
	if i == len(s.variables) {
		return true
	}
	v, found := s.variables[i], false
	before := slots[v.slot]
	for n := 0; n < v.size() && !found && *left >= 0; n++ {
		slots[v.slot] = v.at(n)
		*left--
		found = s.keeps(slots, i) && s.completes(slots, i+1, left)
	}
	slots[v.slot] = before
	return found
}

// compileChoices makes a move of each value that the tester may begin with.
func (c *compiler) compileChoices() {
	c.open = newSolver(c.undecided, c.rules)
	for _, v := range c.undecided {
		if v.varies = true; v.size() > maxValues {
			c.fail(v.key, "has %d values for the tester to choose from, and the limit is %d; give it an init or fewer values", v.size(), maxValues)
			return
		}
		var moves []*move
		for i := range v.size() {
			value, chosen := v.at(i), c.chosen.slot
			m := &move{key: v.key, do: []statement{func(p *play) error {
				p.slots[v.slot] = value
				p.slots[chosen]++
				return nil
			}}}
			if v.weights != nil {
				m.weight, c.weighted = constant(number, v.weights[i]).eval, true
			}
			c.add(m, v.name+" = "+c.show(v, value))
			moves = append(moves, m)
		}
		c.choices = append(c.choices, moves)
	}
	slots, left := slices.Clone(c.initial), maxSearch
	switch found := c.open.completes(slots, 0, &left); {
	case left < 0:
		c.fail("constraints", tooHard, maxSearch)
	case !found:
		c.fail("constraints", "no initial variant keeps the constraints and the feature tree")
	}
}

const tooHard = "the search for a valid variant passed its limit of %d values; give more variables an init, or declare related ones together"

// offerValues lists the values of open variable i that some valid variant has.
func (p *play) offerValues(i int) error {
	v, left := p.open.variables[i], maxSearch
	before := p.slots[v.slot]
	for n, m := range p.choices[i] {
		if p.slots[v.slot] = v.at(n); p.open.keeps(p.slots, i) && p.open.completes(p.slots, i+1, &left) {
			p.options = append(p.options, m)
		}
	}
	// A variant that was only tried is nobody's mistake.
	if p.slots[v.slot], p.slots[slotTrouble] = before, 0; left < 0 {
		return p.blame(v.key, tooHard, maxSearch)
	}
	return nil
}
