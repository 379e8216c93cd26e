package main

import (
	"github.com/mmcloughlin/avo/build"
)

// peakSums is more independent sums than any core can keep in flight.
const peakSums = 14

func generatePeak(s instructionSet) {
	begin(s.name, "func(rounds int)", "runs rounds, at least 1, of 14 vector multiply-adds that touch no memory.")
	for i := range peakSums + 1 {
		zero(s.vector(i))
	}
	repeat("round", load("rounds"), func() {
		for i := range peakSums {
			build.VFMADD231PS(s.vector(peakSums), s.vector(peakSums), s.vector(i))
		}
	})
	finish()
}
