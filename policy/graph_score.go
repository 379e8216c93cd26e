package policy

import "slices"

// score adds an option for every action at a point, and returns the margin after each move.
//
// It takes all actions through one short stage at a time. Within an action each exponential
// and division waits for the one before, but across actions the processor overlaps them.
func (g *graph) score(point []float32) (margins [MaxMoves]float32) {
	last, count, first := len(point)-1, len(g.fees), len(g.options)
	outputs := g.foresee(point, g.actions)
	g.options = slices.Grow(g.options, count)[:first+count]
	options, width := g.options[first:], len(outputs)/count
	for i := range options {
		options[i] = option{fee: g.fees[i]}
		g.goings[i], g.brinks[i], g.spared[i] = g.going(outputs[i*width:][:width]), 0, 1
	}
	g.scoreChances(outputs[g.OutputChanges():], width)
	for move := range g.Moves {
		margins[move] = g.scoreMove(move, point[last], outputs[g.OutputChanges()+g.moveOutputs+move:], width)
	}
	g.scoreFailures(options, point[:last], outputs, width)
	for move := range g.Moves {
		for i, onward := range g.chances[move][:count] {
			options[i].onward[move] = onward * g.spared[i]
		}
	}
	return margins
}

// scoreChances is [Softmax] over the moves, for each action.
func (g *graph) scoreChances(logits []float32, width int) {
	count, moves := len(g.fees), len(g.Moves)
	for i := range count {
		row := logits[i*width:][:moves]
		highest := highestOf(row)
		for move, logit := range row {
			g.chances[move][i] = logit - highest
		}
	}
	totals := g.scratch[:count]
	clear(totals)
	for move := range moves {
		chances := g.chances[move][:count]
		for i, logit := range chances {
			chances[i] = exp(logit)
			totals[i] += chances[i]
		}
	}
	for i, total := range totals {
		totals[i] = 1 / total
	}
	for move := range moves {
		chances := g.chances[move][:count]
		for i, scale := range totals {
			chances[i] *= scale
		}
	}
}

// scoreMove leaves in chances those of making the move and going on, and returns the mean margin after it.
func (g *graph) scoreMove(move int, from float32, changes []float32, width int) float32 {
	count, unit, brink, sharpness := len(g.fees), g.Units[len(g.Units)-1], g.Brink, 1/g.Blur
	chances, overs := g.chances[move][:count], g.scratch[:count]
	var sum, weight float32
	for i, chance := range chances {
		margin := from + changes[i*width]*unit
		sum, weight, overs[i] = sum+chance*margin, weight+chance, (brink-margin)*sharpness
	}
	for i, logit := range overs {
		overs[i] = g.over(logit)
	}
	for i, chance := range chances {
		g.brinks[i], chances[i] = g.brinks[i]+chance*overs[i], chance*g.goings[i]*(1-overs[i])
	}
	return sum / weight
}

// scoreFailures sets each option's gain, and leaves in spared its chance of causing no failure.
func (g *graph) scoreFailures(options []option, observation, outputs []float32, width int) {
	untried := g.scratch[:len(options)]
	for i := range options {
		g.brinks[i], untried[i] = logit(g.brinks[i]), 1
	}
	if g.aim.Tries != nil && g.spec.Actions.Finite() {
		tries := g.aim.Tries.Of(observation)
		for i := range untried {
			untried[i] /= 1 + discouragement*float32(tries[g.Actions.indices[i]])
		}
	}
	for kind := range g.spec.Failures {
		worth := g.aim.worth(kind, observation)
		for i := range options {
			hazard := untried[i] * g.hazard(kind, outputs[i*width:][:width], g.brinks[i])
			options[i].gain, g.spared[i] = options[i].gain+worth*hazard, g.spared[i]*(1-hazard)
		}
	}
}
