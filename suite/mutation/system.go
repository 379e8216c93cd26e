package mutation

import (
	"hash/maphash"
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// unknown is what is switched on after a restore, since a snapshot may hold the switches.
var unknown = mutant{none, 0}

func (s *Scorer) configure(on mutant) error {
	if s.on == on || len(s.spec.Mutants) == 0 {
		return nil
	}
	s.on, s.names = on, s.names[:0]
	for _, index := range on {
		if index != none {
			s.names = append(s.names, s.spec.Mutants[index])
		}
	}
	return s.game.Configure(s.lane, env.Configuration{Mutants: s.names})
}

func (s *Scorer) reset(start env.Start, on mutant) (*env.State, error) {
	s.at = nil
	if err := s.configure(on); err != nil {
		return nil, err
	}
	return s.solo.Reset(start)
}

func (s *Scorer) step(action env.Action, on mutant) (*env.State, error) {
	s.at = nil
	if err := s.configure(on); err != nil {
		return nil, err
	}
	s.SystemSteps++
	return s.solo.Step(action)
}

func (s *Scorer) restore(node *Node) error {
	s.at, s.on = nil, unknown
	return s.game.Restore(s.lane, []byte(node.snapshot))
}

var signatures = maphash.MakeSeed()

// effect digests all that a step reported, but for the mutation points that it passed.
func (s *Scorer) effect(state *env.State) (digest uint64, adapted bool) {
	digest = stir(stir(uint64(state.End), uint64(state.SystemAction)), math.Float64bits(state.Reward))
	for _, values := range [...][]float64{state.Observation, state.Measurements, state.Signals} {
		for i, value := range values {
			// Most values are zero, and skipping them also makes -0 equal to 0.
			if value != 0 {
				digest = stir(stir(digest, uint64(i)), math.Float64bits(value))
			}
		}
		digest = stir(digest, uint64(len(values)))
	}
	for action, legal := range state.Mask {
		if !legal {
			digest = stir(digest, uint64(action))
		}
	}
	// Sums, because the order of failures and labels means nothing.
	for _, failure := range state.Failures {
		digest += stir(stir(1, uint64(failure.Kind)), maphash.String(signatures, failure.Signature))
	}
	for _, label := range state.Labels {
		if s.points[label] == none {
			digest += stir(stir(2, uint64(label)), 0)
		}
		adapted = adapted || label == s.adaptation
	}
	return digest, adapted
}

func stir(digest, value uint64) uint64 {
	digest = (digest ^ value ^ value>>32 + 1) * 0x9e3779b97f4a7c15
	return digest ^ digest>>29
}

func severity(originalAdapted, mutantAdapted bool) int {
	switch {
	case originalAdapted == mutantAdapted:
		return Agreed
	case originalAdapted:
		return Missed
	}
	return Needless
}
