package agent

import "math"

// bandit shares steps among rival ways to play, by the gain per step that each has lately
// brought. While none brings any, their shares follow their hopes.
type bandit struct {
	Arms []arm
	// Taken counts all steps, which sets how long "lately" is.
	Taken float64
}

type arm struct {
	// Hope is the gain that an arm is credited with unseen.
	Hope        float64
	Gain, Steps float64
	// Promised is the steps that its running episodes are expected to take yet.
	Promised float64
}

func newBandit(hopes ...float64) bandit {
	b := bandit{Arms: make([]arm, len(hopes))}
	for i, hope := range hopes {
		b.Arms[i].Hope = hope
	}
	return b
}

// choose returns the most promising arm among those that are open.
func (b *bandit) choose(open func(arm int) bool) int {
	chosen, highest := 0, -1.0
	for i, a := range b.Arms {
		if promise := (a.Gain + math.Sqrt(a.Gain) + a.Hope) / (a.Steps + a.Promised + 1); promise > highest && open(i) {
			chosen, highest = i, promise
		}
	}
	// Lanes that start together should not all pick one arm.
	b.Arms[chosen].Promised += b.Arms[chosen].Steps/100 + 1
	return chosen
}

// pay records one step of an arm.
func (b *bandit) pay(chosen int, gain float64) {
	b.Taken++
	kept := 1 - 1/max(1000, b.Taken/4)
	for i := range b.Arms {
		a := &b.Arms[i]
		a.Gain, a.Steps, a.Promised = a.Gain*kept, a.Steps*kept, 0
	}
	b.Arms[chosen].Gain += gain
	b.Arms[chosen].Steps++
}

// record counts tries, and the hits among them.
type record struct{ Tries, Hits float64 }

// add counts a try, and fades the earlier ones to the share kept.
func (r *record) add(hit bool, kept float64) {
	if r.Tries, r.Hits = r.Tries*kept+1, r.Hits*kept; hit {
		r.Hits++
	}
}

// surely is a rate of hits that the record leaves little doubt of.
func (r record) surely() float64 {
	rate := r.Hits / (r.Tries + 1)
	return rate - math.Sqrt(rate*(1-rate)/(r.Tries+1))
}
