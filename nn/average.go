package nn

import "slices"

// Average is a network that trails another as a moving average of its parameters, which
// smooths away the noise of the latest updates (Polyak and Juditsky, 1992).
type Average struct {
	follower, leader  *Network
	kept, taken, zero Matrix
	part              Matrix
}

// NewAverage makes follower a copy of leader. Each Update moves it by share of the way.
func NewAverage(follower, leader *Network, share float32) *Average {
	backend, size := leader.Backend(), leader.parameters.all.Cols
	filled := func(value float32) Matrix {
		m := NewMatrix(backend, 1, size)
		backend.Upload(m, slices.Repeat([]float32{value}, size))
		return m
	}
	follower.CopyFrom(leader)
	return &Average{follower: follower, leader: leader, kept: filled(1 - share), taken: filled(share), zero: filled(0), part: filled(0)}
}

// Update moves the follower towards the leader.
func (a *Average) Update() {
	backend, own := a.leader.Backend(), a.follower.parameters.all
	backend.MultiplyAdd(a.part, own, a.kept, a.zero)
	backend.MultiplyAdd(own, a.leader.parameters.all, a.taken, a.part)
}
