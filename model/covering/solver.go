package covering

import "slices"

const (
	unset = -1
	// mostGuesses bounds one search for a valid row.
	mostGuesses = 20_000
)

// rule is a constraint as a table over its own parameters, the last of which counts fastest.
type rule struct {
	parameters []int
	allowed    []bool
}

// solver completes rows so that they keep all rules.
type solver struct {
	sizes []int
	// rules has each parameter's own.
	rules   [][]*rule
	guesses int
}

func newSolver(sizes []int, rules []*rule) *solver {
	s := &solver{sizes: sizes, rules: make([][]*rule, len(sizes))}
	for _, r := range rules {
		for _, p := range r.parameters {
			s.rules[p] = append(s.rules[p], r)
		}
	}
	return s
}

// exhausted reports whether a search was given up, after which no answer counts.
func (s *solver) exhausted() bool { return s.guesses > mostGuesses }

// supports reports whether some values for the unset ones among rest keep the rule.
func (s *solver) supports(r *rule, row, rest []int, index int) bool {
	for i, p := range rest {
		if index *= s.sizes[p]; row[p] != unset {
			index += row[p]
			continue
		}
		for value := range s.sizes[p] {
			if s.supports(r, row, rest[i+1:], index+value) {
				return true
			}
		}
		return false
	}
	return r.allowed[index]
}

// fits reports whether each rule of a parameter, taken alone, can still be kept.
func (s *solver) fits(row []int, p int) bool {
	return !slices.ContainsFunc(s.rules[p], func(r *rule) bool { return !s.supports(r, row, r.parameters, 0) })
}

// complete makes whole a valid row that agrees with what is set in partial, and reports whether
// there is one. If not, whole is left alone.
func (s *solver) complete(partial, whole []int) bool {
	if s.exhausted() {
		return false
	}
	for p, value := range partial {
		if value != unset && !s.fits(partial, p) {
			return false
		}
	}
	row := slices.Clone(partial)
	if s.guesses = 0; !s.search(row, whole) {
		return false
	}
	copy(whole, row)
	return true
}

// search mends the fallback: it looks for a rule that is broken if all unset parameters keep their
// fallback values, and tries the values of that rule's parameter with the fewest.
func (s *solver) search(row, fallback []int) bool {
	next, fewest := unset, 0
	for p, value := range row {
		if value != unset || !slices.ContainsFunc(s.rules[p], func(r *rule) bool { return !s.keeps(r, row, fallback) }) {
			continue
		}
		open := 0
		for row[p] = range s.sizes[p] {
			if s.fits(row, p) {
				open++
			}
		}
		if row[p] = unset; next == unset || open < fewest {
			next, fewest = p, open
		}
	}
	if next == unset {
		for p, value := range row {
			if value == unset {
				row[p] = fallback[p]
			}
		}
		return true
	}
	s.guesses++
	for offset := 0; offset < s.sizes[next] && !s.exhausted(); offset++ {
		if row[next] = (fallback[next] + offset) % s.sizes[next]; s.fits(row, next) && s.search(row, fallback) {
			return true
		}
	}
	row[next] = unset
	return false
}

func (s *solver) keeps(r *rule, row, fallback []int) bool {
	index := 0
	for _, p := range r.parameters {
		value := row[p]
		if value == unset {
			value = fallback[p]
		}
		index = index*s.sizes[p] + value
	}
	return r.allowed[index]
}
