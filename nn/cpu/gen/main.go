// Command gen writes the vector kernels of package cpu. Run `go generate ./nn/cpu`.
package main

import (
	"flag"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	peak := flag.Bool("peak", false, "write the loops that measure a core's peak, in place of the kernels")
	flag.Parse()
	build.ConstraintExpr("amd64,!purego")
	if *peak {
		generatePeak(avx512)
		generatePeak(avx2)
	} else {
		generateKernels(avx512)
		generateKernels(avx2)
		generateTranspose()
	}
	build.Generate()
}

func generateKernels(set instructionSet) {
	for i := range set.tileRows {
		generatePanel(set, i+1)
	}
	for vectors := set.vectorsIn(leastSparseCols); vectors <= len(set.tileRows); vectors *= 2 {
		generateSparse(set, vectors)
	}
	generateSquares(set)
	generateAdam(set)
}
