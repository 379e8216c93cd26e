package agent

import (
	"math"
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/policy"
)

// distribution is how an actor's outputs for one state spread over actions. An action
// is a row of a trace: see [policy.Sequence].
type distribution interface {
	set(outputs []float32, mask []bool)
	draw(random *rand.Rand, action []float32)
	logChance(action []float32) float64
	// gradient writes that of likely × logChance(action) + varied × entropy with respect to
	// the outputs, and returns the entropy.
	gradient(dst, action []float32, likely, varied float64) (entropy float64)
}

func newDistribution(actor *policy.Actor) distribution {
	if actions := &actor.Spec().Actions; actions.Finite() {
		return &categorical{actor: actor, chances: make([]float64, len(actions.Names))}
	}
	return &gaussian{}
}

// categorical is a softmax over the legal actions.
type categorical struct {
	actor   *policy.Actor
	mask    []bool
	logits  []float32
	chances []float64
	// logTotal turns a logit into the logarithm of its chance.
	logTotal float64
}

func (c *categorical) set(outputs []float32, mask []bool) {
	c.mask, c.logits = mask, c.actor.Logits(outputs)
	highest, total := float32(math.Inf(-1)), 0.0
	for i, logit := range c.logits {
		if mask[i] && logit > highest {
			highest = logit
		}
	}
	for i, logit := range c.logits {
		if c.chances[i] = 0; mask[i] {
			c.chances[i] = math.Exp(float64(logit - highest))
			total += c.chances[i]
		}
	}
	for i := range c.chances {
		c.chances[i] /= total
	}
	c.logTotal = float64(highest) + math.Log(total)
}

func (c *categorical) draw(random *rand.Rand, action []float32) {
	action[0] = float32(drawWeighted(c.chances, c.mask, random))
}

// drawWeighted picks a legal position in proportion to its weight.
func drawWeighted(weights []float64, mask []bool, random *rand.Rand) (chosen int) {
	total := 0.0
	for i, weight := range weights {
		if mask[i] {
			total += weight
		}
	}
	left := total * random.Float64()
	for i := 0; i < len(weights) && left >= 0; i++ {
		if mask[i] {
			chosen, left = i, left-weights[i]
		}
	}
	return chosen
}

func (c *categorical) logChance(action []float32) float64 {
	return float64(c.logits[int(action[0])]) - c.logTotal
}

func (c *categorical) gradient(dst, action []float32, likely, varied float64) (entropy float64) {
	for i, chance := range c.chances {
		entropy -= chance * (float64(c.logits[i]) - c.logTotal)
	}
	for i, chance := range c.chances {
		dst[i] = float32(-chance * (likely + varied*(float64(c.logits[i])-c.logTotal+entropy)))
	}
	dst[int(action[0])] += float32(likely)
	c.actor.CompleteGradient(dst)
	return entropy
}

// gaussian has an independent normal distribution for each field of a box.
type gaussian struct{ means, logSpreads []float32 }

// Beyond these limits a wider spread only hits the bounds more, and a narrower one
// makes likelihoods jump.
const leastLogSpread, mostLogSpread = -4, 0.5

func (g *gaussian) set(outputs []float32, _ []bool) {
	g.means, g.logSpreads = outputs[:len(outputs)/2], outputs[len(outputs)/2:]
}

func (g *gaussian) logSpread(i int) float64 {
	return min(max(float64(g.logSpreads[i]), leastLogSpread), mostLogSpread)
}

func (g *gaussian) draw(random *rand.Rand, action []float32) {
	for i, mean := range g.means {
		action[i] = mean + float32(math.Exp(g.logSpread(i))*random.NormFloat64())
	}
}

// logChance, like the entropy, leaves out a constant.
func (g *gaussian) logChance(action []float32) (total float64) {
	for i, mean := range g.means {
		z := float64(action[i]-mean) / math.Exp(g.logSpread(i))
		total -= z*z/2 + g.logSpread(i)
	}
	return total
}

func (g *gaussian) gradient(dst, action []float32, likely, varied float64) (entropy float64) {
	for i, mean := range g.means {
		spread := math.Exp(g.logSpread(i))
		z := float64(action[i]-mean) / spread
		slope := likely*(z*z-1) + varied
		// Descent may lead back within the limits, but no further out.
		if slope*(float64(g.logSpreads[i])-g.logSpread(i)) < 0 {
			slope = 0
		}
		dst[i], dst[len(g.means)+i] = float32(likely*z/spread), float32(slope)
		entropy += g.logSpread(i)
	}
	return entropy
}
