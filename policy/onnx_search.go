package policy

import "github.com/gauntlet/gauntlet/internal/onnx"

// searcher translates a frozen [graph], which pays no toll and never abandons. Each expansion
// appends a slot for every move, whether or not that leads to a new node, so that all states
// of a batch keep one shape.
type searcher struct {
	foresight
	g           *graph
	offer       offer
	left        expr
	size, moves int
}

// frontier is what a search carries from one expansion to the next.
type frontier struct {
	// nodes has a row for each slot: its point, steps and effort.
	nodes expr
	// These have a column for each slot. An empty slot's place is −1, and only an open node
	// has a finite urgency. Turns count expansions from 1, and are 0 for a node that has had none.
	places, urgencies, turns expr
	// These have a row for each expansion: its kept options, and the slot after each move. An
	// option is the chance of each move and then its gain less its fee.
	kept, next expr
	depth      expr
}

func (f frontier) list() []expr {
	return []expr{f.nodes, f.places, f.urgencies, f.turns, f.kept, f.next, f.depth}
}

func frontierOf(l []expr) frontier { return frontier{l[0], l[1], l[2], l[3], l[4], l[5], l[6]} }

// placeModulus keeps the sums of codes exact in any runtime.
const placeModulus = 1 << 50

// search is [graph.plan].
func (t *translator) search(g *graph) expr {
	s := searcher{foresight: foresight{t, g.Planner}, g: g, offer: t.offer(g.Actions, plannerRows), size: g.PointSize(), moves: len(g.Moves)}
	s.left = s.stepsLeft(graphDepth)
	g.encodeMoves()

	start, whole := s.locate().Concat(2, t.zero, t.zero), t.zero.Cast(onnx.Int64)
	f, options := s.expand(frontier{nodes: start, places: whole, urgencies: t.zero.Add(infinity), turns: whole.Add(1), depth: t.zero},
		start, whole, t.zero.Equal(0))
	rows := t.zero.Add(plannerRows + nodeRows)
	if t.actions.Finite() {
		rows = s.offer.legal.Cast(onnx.Float).Sum(1).Add(nodeRows)
	}
	more := t.Scalar(onnx.Float, graphRows-1).Div(rows).Floor()
	f = frontierOf(t.Loop(trips(more), f.list(), func(trip expr, carried []expr) []expr {
		f := frontierOf(carried)
		slot := f.urgencies.Neg().ArgMax(2)
		active := f.urgencies.Pick(2, slot).Less(infinity).And(trip.Cast(onnx.Float).Less(more))
		node := t.take(f.nodes, slot, s.size+2)
		f.urgencies = f.urgencies.Put(2, slot, t.zero.Add(infinity))
		f.turns = f.turns.Put(2, slot, trip.Add(2).If(active, f.turns.Pick(2, slot)))
		f.depth = f.depth.Max(column(node, s.size).If(active, 0))
		grown, _ := s.expand(f, node, f.places.Pick(2, slot), active)
		grown.kept, grown.next = f.kept.Concat(1, grown.kept), f.next.Concat(1, grown.next)
		t.While(trips(grown.urgencies.Less(infinity).And(active).Cast(onnx.Float).Highest(2)).Greater(0))
		return grown.list()
	}))
	return s.offer.choose(s.iterate(f, options))
}

// score is [graph.score].
func (s searcher) score(point expr) (onward, net, margins expr) {
	g, last := s.g, s.size-1
	outputs, first := s.forward(g.Network, g.Normalizer, point, &s.offer.features), g.OutputChanges()
	logits := outputs.Slice(2, first, first+s.moves)
	chances := s.exp(logits.Sub(logits.Highest(2)))
	chances = chances.Mul(chances.Sum(2).Inverse())
	margins = outputs.Slice(2, first+MaxMoves, first+MaxMoves+s.moves).Mul(g.Units[last]).Add(column(point, last))
	over := s.over(margins.From(g.Brink).Mul(1 / g.Blur))
	brink := chances.Mul(over).Sum(2)
	hazards := s.hazards(outputs, brink.Add(1e-20).Div(brink.From(1).Relu().Add(1e-4)).Log())
	weights := chances.If(s.offer.legal, 0)
	return chances.Mul(s.going(outputs)).Mul(over.From(1)).Mul(hazards.From(1).Product(2)),
		s.gain(hazards).Sub(s.offer.costs.Mul(g.Aim.Price)), weights.Mul(margins).Sum(1).Div(weights.Sum(1))
}

// expand is [graph.expand]. The frontier that it returns has only this expansion's kept and next.
func (s searcher) expand(f frontier, node, place, active expr) (_ frontier, options expr) {
	g, last := s.g, s.size-1
	onward, net, margins := s.score(node.Slice(2, 0, s.size))
	best := s.offer.masked(net.Add(onward).Concat(2, net)).ArgMax(1)
	chance := onward.Pick(1, best.Slice(2, 0, s.moves))

	var changes []float32
	for _, move := range g.Moves {
		changes = append(changes, move...)
	}
	// A move has a twin if an earlier one leads to the same place.
	twins := s.matrix(tabulate(s.moves*s.moves, func(i int) float32 {
		if earlier, later := i/s.moves, i%s.moves; earlier < later && g.codes[earlier] == g.codes[later] {
			return 1
		}
		return 0
	}), s.moves)
	targets := place.Add(s.ints(tabulate(s.moves, func(i int) int { return int(g.codes[i] % placeModulus) })...)).Mod(placeModulus)
	matches := func() expr { return targets.Swap().Equal(f.places).Cast(onnx.Float) }
	steps := column(node, s.size).Add(1)
	viable := chance.Less(leastChance).Not().And(steps.Less(s.left).And(active))
	known := matches().Highest(2).Swap().Add(viable.Cast(onnx.Float).MatMul(twins)).Greater(0)
	fresh := viable.And(known.Not())

	effort := column(node, s.size+1).Add(chance.Max(leastChance).Inverse())
	f.nodes = f.nodes.Concat(1, node.Slice(2, 0, last).Add(s.matrix(changes, last)).
		Concat(2, margins.Swap(), steps.Expand(s.ints(1, s.moves, 1)), effort.Swap()))
	f.places = f.places.Concat(2, targets.If(fresh, -1))
	f.urgencies = f.urgencies.Concat(2, effort.Add(margins.Mul(detour/g.Units[last])).If(fresh, infinity))
	f.turns = f.turns.Concat(2, targets.Mul(0))

	options = onward.If(viable.Or(known), 0).Concat(2, net)
	f.kept, f.next = s.take(options, best.Swap(), s.moves+1), matches().ArgMax(2).Swap()
	return f, options
}

// iterate is [graph.iterate], as often as a plan does it. It returns the values of the first node's options.
func (s searcher) iterate(f frontier, first expr) expr {
	next, kept := f.turns.Pick(2, f.next.Reshape(0, 1, -1)), f.kept.Reshape(0, -1, s.moves+1, s.moves+1)
	chances, nets := kept.Slice(3, 0, s.moves), kept.Slice(3, s.moves, onnx.End)
	firstValues := func(values expr) expr {
		return first.Slice(2, 0, s.moves).Mul(values.Pick(2, next.Slice(2, 0, s.moves))).Sum(2).Add(column(first, s.moves))
	}
	// Values has a column for each turn.
	values := s.zero.Concat(2, column(f.next, 0).Swap().Cast(onnx.Float).Mul(0))
	rounds := s.left.Sub(1).Min(f.depth.Add(retries))
	return firstValues(s.Loop(trips(rounds), []expr{values}, func(trip expr, carried []expr) []expr {
		values := carried[0]
		others := chances.Mul(values.Pick(2, next).Reshape(0, -1, 1, s.moves)).Sum(3).Add(nets).Highest(2).Reshape(0, 1, -1)
		later := s.zero.Concat(2, s.offer.masked(firstValues(values)).Highest(1), others.Slice(2, 1, onnx.End))
		return []expr{later.If(trip.Cast(onnx.Float).Less(rounds), values)}
	})[0])
}
