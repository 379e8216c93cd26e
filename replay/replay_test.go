package replay_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/replay"
)

func TestBufferKeepsTheLatestRowsWithTheirMasks(t *testing.T) {
	buffer := replay.NewBuffer(3, 1, 70)
	maskOf := func(step int) []bool {
		mask := make([]bool, 70)
		mask[step], mask[69-step] = true, true
		return mask
	}
	for step := range 5 {
		index := buffer.Add()
		buffer.Row(index)[0] = float32(step)
		buffer.SetMask(index, maskOf(step))
	}
	indices, mask, drawn := make([]int, 100), make([]bool, 70), map[int]bool{}
	buffer.Sample(indices, env.NewRandom(1, "test").Rand)
	for _, index := range indices {
		step := int(buffer.Row(index)[0])
		if buffer.Mask(index, mask); step < 2 || !slices.Equal(mask, maskOf(step)) {
			t.Fatalf("drew step %d with mask %v", step, mask)
		}
		drawn[step] = true
	}
	if len(drawn) != 3 {
		t.Errorf("drew only %v", drawn)
	}
}

func TestPrioritiesDrawInProportionAndWeighInversely(t *testing.T) {
	priorities := replay.NewPriorities(5, 0.5, 1)
	for index, err := range []float32{1, -9, 36} {
		priorities.Update(index, err)
	}
	indices, weights := make([]int, 1000), make([]float32, 1000)
	priorities.Sample(indices, weights, env.NewRandom(1, "test").Rand)
	counts := make([]float64, 3)
	for i, index := range indices {
		counts[index]++
		if want := []float64{1, 1.0 / 3, 1.0 / 6}[index]; math.Abs(float64(weights[i])-want) > 1e-3 {
			t.Fatalf("row %d weighs %v, want %v", index, weights[i], want)
		}
	}
	for index, want := range []float64{100, 300, 600} {
		if math.Abs(counts[index]-want) > 2 {
			t.Errorf("row %d was drawn %v times, want %v", index, counts[index], want)
		}
	}
}

func TestWindowIsAQueue(t *testing.T) {
	window := &replay.NewWindows(1, 3, 2)[0]
	for step := float32(0); step < 10; step++ {
		window.Push()[1] = step
		if window.Full() != (step >= 2) {
			t.Fatalf("after step %v, Full is %v", step, window.Full())
		}
		if window.Full() {
			if window.Row(0)[1] != step-2 || window.Row(2)[1] != step {
				t.Fatalf("after step %v the window holds %v", step, window.Rows)
			}
			window.Pop()
		}
	}
}
