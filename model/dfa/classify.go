package dfa

import "slices"

// classifier learns by queries, which the sample answers: a word is in the language only if
// the sample accepts it.
type classifier struct {
	*effort
	sample *Sample
	tree   prefixTree
	// branches is the classification tree, with its root at 0.
	branches []branch
	states   []hypothetical
}

// branch is a leaf that holds a state, or else sorts words by whether they are accepted with its suffix.
type branch struct {
	state              int32
	suffix             []int32
	accepted, rejected int32
}

type hypothetical struct {
	// access is the node of a word that reaches the state, or None for a word that no trace begins with.
	access int32
	leaf   int32
	// sifted has, for each symbol, how far down the classification tree the successor has been followed.
	sifted []int32
}

func classify(sample *Sample, tree prefixTree, e *effort) (*Automaton, error) {
	c := &classifier{effort: e, sample: sample, tree: tree}
	c.addState(0)
	for word, found := c.counterexample(); found; word, found = c.counterexample() {
		c.refine(word)
		if err := c.check(len(c.states)); err != nil {
			return nil, err
		}
	}
	return assemble(sample, c.verdict, c.next), nil
}

func (c *classifier) addState(access int32) (leaf int32) {
	leaf = int32(len(c.branches))
	c.branches = append(c.branches, branch{state: int32(len(c.states))})
	c.states = append(c.states, hypothetical{access, leaf, make([]int32, len(c.sample.Symbols))})
	return leaf
}

func (c *classifier) follow(n int32, word ...int32) int32 {
	for i := 0; i < len(word) && n != None; i++ {
		n = c.tree.find(n, word[i])
		c.work++
	}
	return n
}

// member is the membership query for a node's word with a suffix.
func (c *classifier) member(n int32, suffix []int32) bool {
	n = c.follow(n, suffix...)
	return n != None && c.tree[n].verdict == Accept
}

func (c *classifier) verdict(state int32) Verdict {
	if c.member(c.states[state].access, nil) {
		return Accept
	}
	return Reject
}

func (c *classifier) next(state, symbol int32) int32 {
	at := &c.states[state].sifted[symbol]
	for c.work++; c.branches[*at].state == None; c.work++ {
		b := &c.branches[*at]
		if *at = b.rejected; c.member(c.follow(c.states[state].access, symbol), b.suffix) {
			*at = b.accepted
		}
	}
	return c.branches[*at].state
}

// counterexample is the equivalence query: it returns the first word that is judged wrongly.
func (c *classifier) counterexample() (word []int32, found bool) {
	for _, trace := range c.sample.Traces {
		if trace.Verdict == Unknown {
			continue
		}
		state := int32(0)
		for i, symbol := range trace.Word {
			if c.sample.Stepwise && c.verdict(state) != Accept {
				return trace.Word[:i], true
			}
			state = c.next(state, symbol)
		}
		if c.verdict(state) != trace.Verdict {
			return trace.Word, true
		}
	}
	return nil, false
}

// refine finds a transition after which the rest of the word gets another answer, and splits
// the state that it leads to by that rest.
func (c *classifier) refine(word []int32) {
	truth, state := c.member(0, word), int32(0)
	for i, symbol := range word {
		next, suffix := c.next(state, symbol), word[i+1:]
		if c.member(c.states[next].access, suffix) == truth {
			state = next
			continue
		}
		split := branch{state: None, suffix: slices.Clip(suffix)}
		split.accepted = c.addState(c.follow(c.states[state].access, symbol))
		split.rejected, c.branches = int32(len(c.branches)), append(c.branches, branch{state: next})
		old := c.states[next].leaf
		c.states[next].leaf = split.rejected
		if !truth {
			split.accepted, split.rejected = split.rejected, split.accepted
		}
		c.branches[old] = split
		return
	}
}
