package agent

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestTheBanditFollowsHopesAndThenGains(t *testing.T) {
	b := newBandit(1, 3)
	shares := func(steps int, gains ...float64) float64 {
		first := 0.0
		for range steps {
			arm := b.choose(func(int) bool { return true })
			b.pay(arm, gains[arm])
			first += float64(1 - arm)
		}
		return first / float64(steps)
	}
	if share := shares(2000, 0, 0); math.Abs(share-0.25) > 0.01 {
		t.Errorf("with no gains the first arm has %.2f of the steps", share)
	}
	if share := shares(2000, 0.1, 0.01); share < 0.9 {
		t.Errorf("the better arm has %.2f of the steps", share)
	}
	if share := shares(20_000, 0, 0.1); share > 0.2 {
		t.Errorf("an arm that has dried up keeps %.2f of the steps", share)
	}
}

func TestNoveltyLearnsWhichFieldsASignatureDependsOn(t *testing.T) {
	n, seen := newNovelty(2), map[string]bool{}
	for i := range 60 {
		signature := fmt.Sprint(i % 6)
		n.add([]float32{float32(i % 6), float32(i * 7 % 10)}, signature, !seen[signature])
		seen[signature] = true
	}
	if old, other := n.chance([]float32{2, 4.5}), n.chance([]float32{6, 4}); old > 0.1 || other < 0.5 {
		t.Errorf("a known signature has chance %.2f of being new, and an unknown one %.2f", old, other)
	}
}

func TestMovesAreFoundDespiteRoundingAndANoisyField(t *testing.T) {
	var grid, smooth [][]float32
	for i := range 100 {
		noise := float32(math.Sin(float64(i)))
		grid = append(grid, []float32{float32(i%2) * (0.1 + noise*1e-7), float32(1 - i%2), noise})
		smooth = append(smooth, []float32{noise, -noise, float32(i % 2)})
	}
	if moves, stepwise := findMoves(grid); len(moves) != 2 || moves[1][2] != 0 || !slices.Equal(stepwise, []bool{true, true, false}) {
		t.Errorf("got the moves %v in the fields %v", moves, stepwise)
	}
	if moves, _ := findMoves(smooth); moves != nil {
		t.Errorf("got the moves %v", moves)
	}
}

func TestOmensFindTheFieldsThatForetellAStir(t *testing.T) {
	const faults, inUse = 10, 13
	o, random := newOmens(30, faults), env.NewRandom(1, "")
	before := make([]float64, 30)
	for range 40 {
		for i := range before {
			before[i] = float64(random.IntN(2))
		}
		fault := random.IntN(faults)
		o.add(fault, before, 1+before[inUse+fault])
	}
	before[inUse], before[inUse+1] = 0, 1
	if idle, busy := o.promise(0, before), o.promise(1, before); o.Best != inUse || idle > 0.1 || busy < 10 {
		t.Errorf("the run from %d promises %v and %v", o.Best, idle, busy)
	}
}
