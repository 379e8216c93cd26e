// Package numeric has the few operations on numbers and their slices that the standard library lacks.
package numeric

// Number is what [Convert] converts.
type Number interface{ int | float32 | float64 }

// Convert writes values to the start of dst, which must have room for them.
func Convert[To, From Number](dst []To, values []From) {
	for i, value := range values {
		dst[i] = To(value)
	}
}

// Row views one of the equal rows that values fall into.
func Row[T any](values []T, rows, index int) []T {
	width := len(values) / rows
	return values[index*width:][:width]
}

// UpTo lists the numbers from 0 to n-1.
func UpTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Truth is 1 or 0. It goes by way of an integer, which the compiler makes without a branch.
func Truth(holds bool) float64 {
	var bit int32
	if holds {
		bit = 1
	}
	return float64(bit)
}

// SquaredGap is the square of the Euclidean distance between a and the start of b.
func SquaredGap(a, b []float64) (total float64) {
	for i := range a {
		total += (a[i] - b[i]) * (a[i] - b[i])
	}
	return total
}
