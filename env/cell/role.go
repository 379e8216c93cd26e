package cell

import "math/bits"

// steps holds positions in a task.
type steps uint16

func firstSteps(count int) steps { return 1<<count - 1 }
func (s steps) first() int       { return bits.TrailingZeros16(uint16(s)) }
func (s steps) size() int        { return bits.OnesCount16(uint16(s)) }

// role has its agent take workpieces from sender, with the steps before done, apply
// some more, and give them to receiver, with the steps after done.
type role struct {
	agent, sender, receiver agent
	before, applies, after  steps
}

// chains is a configuration: the roles of each task.
type chains [][]role

// longestChain bounds the roles of a task: no robot is met twice with the same steps done.
func (p *plant) longestChain() int { return 2 * p.robots * p.longestTask }

func newChains(p *plant) chains {
	all := make(chains, len(p.tasks))
	for t := range all {
		all[t] = make([]role, 0, p.longestChain())
	}
	return all
}

// start returns the place of the role that begins a chain, or -1.
func start(chain []role) int {
	for i := range chain {
		if chain[i].sender == nobody {
			return i
		}
	}
	return -1
}

// successor returns the place of the role whose precondition is the postcondition of
// the one at i, or -1. It tries the next place first, where a sound chain has it.
func successor(chain []role, i int) int {
	from := &chain[i]
	for range chain {
		if i++; i == len(chain) {
			i = 0
		}
		if to := &chain[i]; to.agent == from.receiver && to.sender == from.agent && to.before == from.after {
			return i
		}
	}
	return -1
}
