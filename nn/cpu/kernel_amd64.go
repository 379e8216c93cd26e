//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

func availableKernels() []*kernel {
	var kernels []*kernel
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 {
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
			kernels = append(kernels, avx512.kernel("avx512"))
		}
		kernels = append(kernels, avx2.kernel("avx2"))
	}
	return append(kernels, portableKernel())
}

var (
	avx512 = assembly{
		laneBits: 4, panelVectors: 4, squares: squaresAVX512, adamLines: adamAVX512,
		sparse: [...]panelFunc{3: sparseAVX512x4, 7: sparseAVX512x8}, tiles: transposeAVX2,
		panels: [...]panelFunc{
			panelAVX512x1, panelAVX512x2, panelAVX512x3, panelAVX512x4,
			panelAVX512x5, panelAVX512x6, panelAVX512x7, panelAVX512x8,
		},
	}
	avx2 = assembly{
		laneBits: 3, panelVectors: 2, squares: squaresAVX2, adamLines: adamAVX2,
		sparse: [...]panelFunc{7: sparseAVX2x8}, tiles: transposeAVX2,
		panels: [...]panelFunc{
			panelAVX2x1, panelAVX2x2, panelAVX2x3, panelAVX2x4,
			panelAVX2x5, panelAVX2x6, panelAVX2x7, panelAVX2x8,
		},
	}
)
