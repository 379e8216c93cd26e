package scenario

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const marginField = "margin"

func (c *compiler) compileObservation() {
	texts := c.RL.Observe
	if !c.document.Has("rl.observe") {
		for _, v := range c.state {
			if v.role != inner && v.role != system {
				texts = append(texts, v.name)
			}
		}
	}
	for i, text := range texts {
		s := &scope{key: setting.Path("rl.observe", i), inPlainSight: true}
		t := c.expression(s, text)
		field := env.Unbounded(text)
		switch v := t.variable; {
		case env.FieldIndex(c.spec.Observation, text) >= 0:
			c.fail(s.key, "%s is observed twice", text)
		case v != nil && v.kind == word:
			t.eval, field.Min, field.Max = func(slots []float64) float64 { return float64(v.index(slots[v.slot])) }, 0, float64(v.size()-1)
		case v != nil:
			field.Min, field.Max = v.low, v.high
		case t.kind == boolean:
			field.Min, field.Max = 0, 1
		case t.kind == word:
			c.fail(s.key, "only a variable or a machine can be observed as a word")
		}
		c.observed, c.spec.Observation = append(c.observed, t), append(c.spec.Observation, field)
	}
	for i, most := range c.mostTokens() {
		c.observeCount(c.places[i].name, c.places[i], most)
	}
	for _, m := range c.machines {
		if m.budget != nil {
			c.observeCount(m.budget.name, m.budget, c.usefulBudget(m))
		}
	}
	if len(c.undecided) > 0 {
		c.observeCount("values chosen", c.chosen, float64(len(c.undecided)))
	}
	if c.margin = c.optional("rl.margin", c.RL.Margin); c.margin != nil {
		c.spec.Margin, c.spec.Measurements = marginField, []env.Field{env.Unbounded(marginField)}
	}
}

// observeCount shows a count up to most, unless the model observes it itself.
func (c *compiler) observeCount(name string, v *variable, most float64) {
	if env.FieldIndex(c.spec.Observation, name) < 0 {
		c.observed = append(c.observed, term{eval: func(slots []float64) float64 { return min(slots[v.slot], most) }})
		c.spec.Observation = append(c.spec.Observation, env.Field{Name: name, Max: most})
	}
}

// usefulBudget is the most that a machine holds while it keeps spending.
func (c *compiler) usefulBudget(m *machine) float64 {
	dearest, tick := 1.0, 1
	for _, arc := range slices.Concat(m.timed...) {
		dearest = max(dearest, arc.after)
	}
	for _, t := range c.Net.Transitions {
		if t.Tick != nil {
			tick = max(tick, t.Tick.Budget)
		}
	}
	return dearest - 1 + float64(tick)
}

// compileReward leaves the game unrewarded if the reward only pays for failing, which is what every tester seeks anyway.
func (c *compiler) compileReward(aim string) {
	if c.RL.Reward != "" {
		s, slots := &scope{key: "rl.reward", inReward: true}, slices.Clone(c.initial)
		if c.reward = c.condition(s, c.RL.Reward); c.err != nil {
			return
		}
		passing := c.reward(slots)
		slots[slotFailed] = 1
		if !slices.ContainsFunc(s.reads, func(v *variable) bool { return v.slot != slotFailed }) && passing == 0 && c.reward(slots) > 0 {
			c.reward = nil
		}
	}
	if text, ok := map[string]string{
		"coverage": "fresh + fresh_states + fresh_pairs", "transitions": "fresh", "states": "fresh_states", "pairs": "fresh_pairs",
	}[aim]; ok {
		c.reward = c.condition(&scope{inReward: true}, text)
	}
	c.spec.Rewarded = c.reward != nil
}
