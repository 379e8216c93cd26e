package mealy

import (
	"context"
	"math"
	"slices"
)

// road is a transition, or half of a reset, and how often the tour takes it.
type road struct{ from, to, input, cost, trips int }

const noInput = -1

// tour solves the directed Chinese postman problem, for the fewest steps plus resets. Every state
// has a free road to a depot, from which a reset leads to the start; each visit there ends a test.
func (m *Machine) tour(ctx context.Context) ([]Word, error) {
	depot := len(m.States)
	roads := []road{{from: depot, input: noInput, cost: 1, trips: 1}}
	for state, row := range m.Moves {
		for input, moves := range row {
			for _, move := range moves {
				roads = append(roads, road{state, move.To, input, 1, 1})
			}
		}
		roads = append(roads, road{from: state, to: depot, input: noInput})
	}
	if err := balance(ctx, roads, depot+1); err != nil {
		return nil, err
	}
	steps := 0
	for _, r := range roads[1:] {
		steps += r.cost * r.trips
	}
	if steps > MaxSteps || roads[0].trips > MaxTests {
		return nil, m.tooLarge("split the machine")
	}
	var tests []Word
	for _, r := range circuit(roads, depot) {
		if r.from == depot {
			tests = append(tests, nil)
		} else if r.input != noInput {
			tests[len(tests)-1] = append(tests[len(tests)-1], r.input)
		}
	}
	return tests, nil
}

// arc is a way to add trips to a road, or to take added ones back.
type arc struct{ road, to, sign int }

// balance adds the cheapest trips after which each place is left as often as it is entered:
// a minimum-cost flow, by successive shortest paths.
func balance(ctx context.Context, roads []road, places int) error {
	surplus, added, arcs := make([]int, places), make([]int, len(roads)), make([][]arc, places)
	linked := map[[2]int]bool{}
	for i, r := range roads {
		surplus[r.to] += r.trips
		surplus[r.from] -= r.trips
		if ends := [2]int{r.from, r.to}; r.from != r.to && !linked[ends] {
			linked[ends] = true
			arcs[r.from], arcs[r.to] = append(arcs[r.from], arc{i, r.to, 1}), append(arcs[r.to], arc{i, r.from, -1})
		}
	}
	for source := range surplus {
		for surplus[source] > 0 {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			path := cheapestPath(roads, arcs, added, surplus, source)
			sink := path[0].to
			amount := min(surplus[source], -surplus[sink])
			for _, a := range path {
				if a.sign < 0 {
					amount = min(amount, added[a.road])
				}
			}
			for _, a := range path {
				added[a.road] += a.sign * amount
			}
			surplus[source], surplus[sink] = surplus[source]-amount, surplus[sink]+amount
		}
	}
	for i := range roads {
		roads[i].trips += added[i]
	}
	return nil
}

// cheapestPath returns the arcs, last first, from source to the nearest place that lacks arrivals.
// Taking trips back costs less than nothing, hence Bellman and Ford's method.
func cheapestPath(roads []road, arcs [][]arc, added, surplus []int, source int) (path []arc) {
	cost, waiting := slices.Repeat([]int{math.MaxInt}, len(arcs)), make([]bool, len(arcs))
	by, from := make([]arc, len(arcs)), make([]int, len(arcs))
	cost[source] = 0
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		place := queue[0]
		waiting[place] = false
		for _, a := range arcs[place] {
			if a.sign < 0 && added[a.road] == 0 {
				continue
			}
			if through := cost[place] + a.sign*roads[a.road].cost; through < cost[a.to] {
				if cost[a.to], by[a.to], from[a.to] = through, a, place; !waiting[a.to] {
					waiting[a.to], queue = true, append(queue, a.to)
				}
			}
		}
	}
	sink := -1
	for place := range arcs {
		if surplus[place] < 0 && (sink < 0 || cost[place] < cost[sink]) {
			sink = place
		}
	}
	for place := sink; place != source; place = from[place] {
		path = append(path, by[place])
	}
	return path
}

// circuit uses up the trips of balanced roads in one round from the depot, by Hierholzer's method.
func circuit(roads []road, depot int) (round []*road) {
	leaving := make([][]*road, depot+1)
	for i, r := range roads {
		leaving[r.from] = append(leaving[r.from], &roads[i])
	}
	var trail []*road
	for place := depot; len(leaving[place]) > 0 || len(trail) > 0; {
		switch open := leaving[place]; {
		case len(open) == 0:
			last := trail[len(trail)-1]
			round, trail, place = append(round, last), trail[:len(trail)-1], last.from
		case open[0].trips == 0:
			leaving[place] = open[1:]
		default:
			open[0].trips--
			trail, place = append(trail, open[0]), open[0].to
		}
	}
	slices.Reverse(round)
	return round
}
