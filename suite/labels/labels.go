// Package labels compares steps, and sequences of them, by the labels that they pass.
package labels

import (
	"math/bits"

	"github.com/gauntlet/gauntlet/internal/bitset"
)

// Vector has a bit for each label. Vectors that are compared have the same length.
type Vector = bitset.Set

// Hamming counts the labels that only one of two steps passed.
func Hamming(x, y Vector) (count int) {
	for i, word := range x {
		count += bits.OnesCount64(word ^ y[i])
	}
	return count
}

// Nearest is the least [Hamming] distance from y to a step of a. A sequence without steps
// counts as one step that passes nothing.
func Nearest(a []Vector, y Vector) int {
	if len(a) == 0 {
		return y.Count()
	}
	least := Hamming(a[0], y)
	for _, x := range a[1:] {
		least = min(least, Hamming(x, y))
	}
	return least
}

// Dissimilarity says how badly sequence a represents b: the sum over b's steps of the distance
// to the nearest of a's. It is not symmetric.
func Dissimilarity(a, b []Vector) (sum int) {
	for _, y := range b {
		sum += Nearest(a, y)
	}
	return sum
}
