// Package labels compares steps, and sequences of them, by the labels that they pass.
package labels

import "math/bits"

// Vector has a bit for each label, or for each of any other numbered things. Vectors that are
// compared have the same length.
type Vector []uint64

// Words is the length of a vector for count labels.
func Words(count int) int { return (count + 63) / 64 }

// NewVector returns a vector in which none of count labels is passed.
func NewVector(count int) Vector { return make(Vector, Words(count)) }

// Has reports whether a label is passed.
func (v Vector) Has(label int) bool { return v[label>>6]>>(label&63)&1 != 0 }

// Set marks a label as passed.
func (v Vector) Set(label int) { v[label>>6] |= 1 << (label & 63) }

// SetAll marks those that another vector has.
func (v Vector) SetAll(other Vector) {
	for i, word := range other {
		v[i] |= word
	}
}

// Count is the number of labels passed.
func (v Vector) Count() (count int) {
	for _, word := range v {
		count += bits.OnesCount64(word)
	}
	return count
}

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
