package policy

import (
	"math"
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
)

// dice are the draws that varying a trace takes.
type dice interface {
	IntN(n int) int
	Float32() float32
	Float64() float64
	NormFloat64() float64
	// legal draws one of the finite actions that mask allows.
	legal(actions *env.Actions, mask []bool) int
}

type generator struct{ *rand.Rand }

func (g generator) legal(actions *env.Actions, mask []bool) int {
	var drawn env.Action
	actions.Sample(mask, g.Rand, &drawn)
	return drawn.Index
}

// counter is the dice of an exported graph. Each draw is a hash of its number, so a graph can make
// many at once. They have the same laws as a [generator]'s.
type counter struct{ next int }

// The hash is a polynomial modulo a prime, small enough for every product to be exact as a float64.
const hashPrime = 1<<26 - 5

var hashTerms = [...]int{19_349_663, 40_503_121}

func hash(x int) int {
	whole := int64(x)
	for _, term := range hashTerms {
		whole = (whole*(whole+int64(term)) + int64(term)) % hashPrime
	}
	return int(whole)
}

func (c *counter) draw() int {
	c.next++
	return hash(c.next - 1)
}

func (c *counter) IntN(n int) int   { return c.draw() % n }
func (c *counter) Float32() float32 { return float32(c.Float64()) }
func (c *counter) Float64() float64 { return (float64(c.draw()) + 0.5) / hashPrime }

// NormFloat64 is the Box–Muller transform.
func (c *counter) NormFloat64() float64 {
	return math.Sqrt(-2*math.Log(c.Float64())) * math.Sin(2*math.Pi*c.Float64())
}

func (c *counter) legal(_ *env.Actions, mask []bool) int {
	var allowed []int
	for index, legal := range mask {
		if legal {
			allowed = append(allowed, index)
		}
	}
	return allowed[c.IntN(len(allowed))]
}
