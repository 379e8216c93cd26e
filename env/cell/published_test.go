package cell

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

// criticalSets plays every tolerable set of faults, and counts the minimal critical ones by size.
func criticalSets(b *bench) (bySize []int) {
	tolerable, critical := map[uint32]bool{0: true}, []uint32(nil)
	var explore func(set uint32, from int)
	explore = func(set uint32, from int) {
		snapshot, _ := b.Snapshot()
		for f := from; f < len(b.faults); f++ {
			_ = b.Restore(snapshot)
			if b.step(1 + f); len(b.state.Failures) > 0 {
				b.t.Fatal(b.verdict())
			}
			if b.state.End != env.Running {
				critical = append(critical, set|1<<f)
				continue
			}
			tolerable[set|1<<f] = true
			explore(set|1<<f, f+1)
		}
	}
	explore(0, 0)
	for _, set := range critical {
		minimal := true
		for rest := set; rest != 0 && minimal; rest &= rest - 1 {
			minimal = tolerable[set&^(rest&-rest)]
		}
		if size := bits.OnesCount32(set); minimal {
			bySize = append(bySize, make([]int, max(size-len(bySize), 0))...)
			bySize[size-1]++
		}
	}
	return bySize
}

func TestMinimalCriticalSets(t *testing.T) {
	for _, want := range []struct{ layout, faults, sets int }{{1, 26, 42}, {2, 15, 17}, {3, 21, 29}} {
		for _, mechanism := range mechanisms {
			b := newBench(t, cellWith(func(c *Config) { c.Published, c.Mechanism = &want.layout, mechanism }))
			bySize, sets := criticalSets(b), 0
			for _, count := range bySize {
				sets += count
			}
			if len(b.spec.Faults) != want.faults || sets != want.sets || want.layout == 1 && !slices.Equal(bySize, []int{6, 14, 16, 5, 1}) {
				t.Errorf("layout %d, %s: %d faults and critical sets %v", want.layout, mechanism, len(b.spec.Faults), bySize)
			}
		}
	}
}

func TestLayoutsHaveThePublishedSizes(t *testing.T) {
	// Robots, carts, capabilities a robot, task length and routes, from the thesis's table 6.1.
	for i, want := range []string{"4 3 2.75 6 6", "3 2 1.67 5 4", "3 2 3.67 5 4", "3 2 1.67 5 6", "3 2 1.67 8 4", "5 2 1.60 5 5", "3 4 1.67 5 5"} {
		l := published(i + 1)
		each := float64(len(slices.Concat(l.Robots...))) / float64(len(l.Robots))
		if got := fmt.Sprintf("%d %d %.2f %d %d", len(l.Robots), len(l.Carts), each, len(l.Task), len(slices.Concat(l.Carts...))); got != want {
			t.Errorf("layout %d has %s, not %s", i+1, got, want)
		}
	}
}

func referenceCell(c *Config) { c.Layout = abbreviated("PDITOC", "P I TTOD OC", "01 03; 23") }

func TestReferenceCellHasTwentyPositions(t *testing.T) {
	const want = "r0:produce c0 r3 c1 r2:drill c1 r3 c0 r0 c0 r1:insert c0 r0 c0 r3 c1 r2:tighten r2:polish c1 r3:consume"
	b := newBench(t, cellWith(referenceCell))
	var positions []string
	for _, r := range b.world.roles[0] {
		if r.applies == 0 {
			positions = append(positions, b.agents[r.agent])
		}
		for rest := r.applies; rest != 0; rest &= rest - 1 {
			positions = append(positions, b.agents[r.agent]+":"+b.tasks[0].steps[rest.first()].capability)
		}
	}
	if got := strings.Join(positions, " "); got != want || len(positions) != 20 {
		t.Errorf("got %s", got)
	}
}
