package agent

import (
	"math/bits"
	"slices"
)

// bitSet is a set of small numbers. Sets that meet have the same length.
type bitSet []uint64

func newBitSet(size int) bitSet { return make(bitSet, (size+63)/64) }

func (s bitSet) has(i int) bool { return s[i>>6]>>(i&63)&1 != 0 }
func (s bitSet) remove(i int)   { s[i>>6] &^= 1 << (i & 63) }

func (s bitSet) add(members ...int) bitSet {
	for _, i := range members {
		s[i>>6] |= 1 << (i & 63)
	}
	return s
}

func (s bitSet) join(other bitSet) {
	for w, word := range other {
		s[w] |= word
	}
}

func (s bitSet) within(other bitSet) bool {
	for w, word := range s {
		if word&^other[w] != 0 {
			return false
		}
	}
	return true
}

func (s bitSet) count() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// beyond returns the lowest of the members that other lacks, and how many they are.
func (s bitSet) beyond(other bitSet) (lowest, count int) {
	for w, word := range slices.Backward(s) {
		if word &^= other[w]; word != 0 {
			lowest, count = w<<6+bits.TrailingZeros64(word), count+bits.OnesCount64(word)
		}
	}
	return lowest, count
}

// take removes the lowest member and returns it, or −1 if there is none.
func (s bitSet) take() int {
	for w, word := range s {
		if word != 0 {
			s[w] &= word - 1
			return w<<6 + bits.TrailingZeros64(word)
		}
	}
	return -1
}
