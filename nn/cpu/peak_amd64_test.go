//go:build !purego

package cpu_test

import (
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/cpu/internal/peak"
)

func BenchmarkPeak(b *testing.B) {
	const rounds, vectorsPerRound = 100_000, 14
	for _, loop := range []struct {
		kernel string
		lanes  int
		run    func(rounds int)
	}{{"avx512", 16, peak.AVX512}, {"avx2", 8, peak.AVX2}} {
		if !slices.Contains(cpu.Kernels(), loop.kernel) {
			continue
		}
		b.Run(loop.kernel, func(b *testing.B) {
			for b.Loop() {
				loop.run(rounds)
			}
			reportRate(b, rounds*vectorsPerRound*loop.lanes)
		})
	}
}
