// Package bitset has sets of small numbers.
package bitset

import (
	"math/bits"
	"slices"
)

// Set has a bit for each number. Sets that meet have the same length.
type Set []uint64

// Words is the length of a set for the numbers below size.
func Words(size int) int { return (size + 63) / 64 }

// New returns an empty set for the numbers below size.
func New(size int) Set { return make(Set, Words(size)) }

// Has reports whether i is a member.
func (s Set) Has(i int) bool { return s[i>>6]>>(i&63)&1 != 0 }

// Remove takes i out.
func (s Set) Remove(i int) { s[i>>6] &^= 1 << (i & 63) }

// Add puts i in.
func (s Set) Add(i int) { s[i>>6] |= 1 << (i & 63) }

// AddAll puts members in, and returns the set.
func (s Set) AddAll(members []int) Set {
	for _, i := range members {
		s.Add(i)
	}
	return s
}

// Join adds the other's members.
func (s Set) Join(other Set) {
	for w, word := range other {
		s[w] |= word
	}
}

// Within reports whether other has every member.
func (s Set) Within(other Set) bool {
	for w, word := range s {
		if word&^other[w] != 0 {
			return false
		}
	}
	return true
}

// Count is the number of members.
func (s Set) Count() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// Beyond returns the lowest of the members that other lacks, and how many they are.
func (s Set) Beyond(other Set) (lowest, count int) {
	for w, word := range slices.Backward(s) {
		if word &^= other[w]; word != 0 {
			lowest, count = w<<6+bits.TrailingZeros64(word), count+bits.OnesCount64(word)
		}
	}
	return lowest, count
}

// Take removes the lowest member and returns it, or −1 if there is none.
func (s Set) Take() int {
	for w, word := range s {
		if word != 0 {
			s[w] &= word - 1
			return w<<6 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// Each yields the members, in order.
func (s Set) Each(yield func(member int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
