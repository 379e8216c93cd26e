package component

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// MaxDraws is how often a structure's parameters are drawn in search of values that satisfy the invariants.
const MaxDraws = 1000

// parametrise draws from a stream of the structure's own, so that its values do not depend on the others.
func (e *enumerator) parametrise(s *state, seed int64, form string) (Configuration, bool) {
	if e.err != nil {
		return Configuration{}, false
	}
	e.at = s
	c, random := s.configuration(), env.NewRandom(seed, form)
	var structural uint64
	for at, i := range e.invariants {
		if !i.readsParameters {
			structural |= 1 << at
		}
	}
	for draws := 0; draws < MaxDraws && e.spend(len(s.nodes)); draws++ {
		for v, n := range s.nodes {
			c.Components[v].Parameters = make(map[string]float64, len(n.kind.parameters))
			for _, name := range n.kind.parameters {
				c.Components[v].Parameters[name] = n.kind.Parameters[name].draw(random)
			}
		}
		if holds, fault := e.check(s, c.Components, new(structural)); holds {
			e.err = fault
			return c, true
		}
	}
	return c, false
}

func (p Parameter) draw(random *env.Random) float64 {
	share := random.Float64()
	if p.Beta != nil {
		share = 1 / (1 + math.Exp(logGamma(random, p.Beta[1])-logGamma(random, p.Beta[0])))
	}
	low, high := p.Range[0], p.Range[1]
	if p.Whole {
		return min(high, low+math.Floor(share*(high-low+1)))
	}
	return min(high, low+share*(high-low))
}

// logGamma draws the logarithm of a Gamma variate, by Marsaglia and Tsang's method.
// The variate itself would underflow at small shapes.
func logGamma(random *env.Random, shape float64) float64 {
	if shape < 1 {
		return logGamma(random, shape+1) - random.ExpFloat64()/shape
	}
	for d := shape - 1.0/3; ; {
		x := random.NormFloat64()
		v := math.Pow(1+x/math.Sqrt(9*d), 3)
		if v > 0 && -random.ExpFloat64() < x*x/2+d*(1-v+math.Log(v)) {
			return math.Log(d * v)
		}
	}
}
