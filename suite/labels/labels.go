// Package labels compares steps, and sequences of them, by the labels that they pass.
package labels

import "math/bits"

// Vector has a bit for each label. Vectors that are compared have the same length.
type Vector []uint64

// NewVector returns the vector of a step that passed the given ones of count labels.
func NewVector(count int, passed []int) Vector {
	v := make(Vector, (count+63)/64)
	for _, label := range passed {
		v.Set(label)
	}
	return v
}

// Set marks a label as passed.
func (v Vector) Set(label int) { v[label/64] |= 1 << (label % 64) }

// Each yields the labels passed, in order.
func (v Vector) Each(yield func(label int) bool) {
	for i, word := range v {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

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
		count := 0
		for _, word := range y {
			count += bits.OnesCount64(word)
		}
		return count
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
