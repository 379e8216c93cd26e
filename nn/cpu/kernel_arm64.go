//go:build !purego

package cpu

// Every arm64 processor that Go runs on has NEON.
func availableKernels() []*kernel { return []*kernel{neon.kernel("neon"), portableKernel()} }

var neon = assembly{
	laneBits: 3, panelVectors: 2, squares: squaresNEON, adamLines: adamNEON,
	sparse: [...]panelFunc{7: sparseNEON}, tiles: transposeNEON,
	panels: [...]panelFunc{
		panelNEONx1, panelNEONx2, panelNEONx3, panelNEONx4,
		panelNEONx5, panelNEONx6, panelNEONx7, panelNEONx8,
	},
}
