package vacuum

import (
	"context"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Optimum is the best that a tester who knew the controller could do in one run.
type Optimum struct {
	// DistinctFailures is the most that can be found within the budget, given that
	// an episode without a new failure costs one step to abandon.
	DistinctFailures int `json:"distinct_failures"`
	// BreakableStarts is the share of the run's starts from which a failure can be forced.
	BreakableStarts float64 `json:"breakable_starts"`
	// MarksReached is the share of the driving task's episodes that the controller wins.
	MarksReached float64 `json:"marks_reached"`
}

// Solve finds the optimum for the episodes of a training run with the given seed
// and budget. It is exact, since the controller is deterministic.
func Solve(ctx context.Context, config Config, controller Controller, seed int64, steps int) (Optimum, error) {
	if err := config.validate(); err != nil {
		return Optimum{}, err
	}
	move, stumped := controller.Move, false
	controller.Move = func(observation []float64) int {
		chosen := move(observation)
		stumped = stumped || chosen == NoMove
		return max(chosen, 0)
	}
	solver := &solver{robot: newRobot(&config, controller), exits: map[scene]exits{}, marks: env.NewRandom(0, "marks").Perm(config.tiles())}
	plans := map[area]*plan{}
	var extraCosts tally
	var optimum Optimum
	breakable := 0
	for episode := 1; episode <= steps; episode++ {
		if ctx.Err() != nil {
			return Optimum{}, context.Cause(ctx)
		}
		if err := solver.place(env.Start{Seed: env.EpisodeSeed(seed, env.Training, int64(episode))}); err != nil {
			return Optimum{}, err
		}
		if routes := solver.shortestFailures(); len(routes) > 0 {
			breakable++
			if plans[solver.Stairs] == nil {
				plans[solver.Stairs] = &plan{}
			}
			plans[solver.Stairs].add(routes, &extraCosts)
			optimum.DistinctFailures = max(optimum.DistinctFailures, extraCosts.affordable(steps-episode))
		}
	}
	optimum.BreakableStarts = float64(breakable) / float64(steps)
	optimum.MarksReached = marksReached(config.Room, controller)
	if stumped {
		return Optimum{}, errNoMove
	}
	return optimum, nil
}

// ending is a distinct failure among episodes with the same stairwell.
type ending struct {
	from  tile
	crash bool
}

// route is the fewest steps from a start to an ending.
type route struct {
	ending
	steps int
}

type solver struct {
	*robot
	exits map[scene]exits
	// marks lists the tiles in no order, so that the first few lie in all directions.
	marks []int
}

// exits is what the marks that were tried so far make the robot do in one place.
type exits struct {
	tried int
	// moves has a bit for every move that some mark provokes without being reached by it.
	moves uint8
}

// canFail reports whether a failure is near enough to a tile that was reached in so many steps.
func (s *solver) canFail(at tile, steps int) bool {
	left, obstacle := int32(s.Horizon-steps), s.obstacle()
	return s.Stairs.gap(at) <= left || obstacle != nowhere && area{obstacle, obstacle}.gap(at) <= left
}

// shortestFailures lists every failure that can be forced from the present start.
func (s *solver) shortestFailures() []route {
	start := s.scene
	defer func() { s.scene = start }()
	var routes []route
	arrive := func(from, to tile, steps int) (goesOn bool) {
		if s.free(to) {
			return true
		}
		found := route{ending{from, to == s.obstacle()}, steps}
		if i := slices.IndexFunc(routes, func(r route) bool { return r.ending == found.ending }); i >= 0 {
			routes[i].steps = min(routes[i].steps, steps)
		} else {
			routes = append(routes, found)
		}
		return false
	}
	if s.Marks == "fixed" {
		s.followEachMark(start.Robot, arrive)
	} else {
		s.searchBreadthFirst(start.Robot, arrive)
	}
	return routes
}

func (s *solver) followEachMark(start tile, arrive func(from, to tile, steps int) bool) {
	for index := range s.tiles() {
		s.Robot, s.Mark = start, s.tile(index)
		for steps := 1; s.canFail(s.Robot, steps-1) && s.free(s.Mark) && s.Robot != s.Mark; steps++ {
			from := s.Robot
			if s.Robot = s.moved(from, s.decide()); !arrive(from, s.Robot, steps) {
				break
			}
		}
	}
}

func (s *solver) searchBreadthFirst(start tile, arrive func(from, to tile, steps int) bool) {
	visited, frontier := map[tile]bool{start: true}, []tile{start}
	for steps := 1; len(frontier) > 0; steps++ {
		var next []tile
		for _, from := range frontier {
			for move := range moveSteps {
				if to := s.moved(from, move); !visited[to] && s.canFail(to, steps) && s.canProvoke(from, move) && arrive(from, to, steps) {
					visited[to], next = true, append(next, to)
				}
			}
		}
		frontier = next
	}
}

// canProvoke tries no more marks than it must, since asking the controller takes nearly all the time.
func (s *solver) canProvoke(from tile, move int) bool {
	place := scene{Robot: from, Stairs: s.Stairs}
	known := s.exits[place]
	for ; known.moves>>move&1 == 0 && known.tried < len(s.marks); known.tried++ {
		if s.Robot, s.Mark = from, s.tile(s.marks[known.tried]); s.free(s.Mark) && s.Mark != from {
			if made := s.decide(); s.moved(from, made) != s.Mark {
				known.moves |= 1 << made
			}
		}
	}
	s.exits[place] = known
	return known.moves>>move&1 == 1
}

func marksReached(room Room, controller Controller) float64 {
	const episodes = 10_000
	d := &drive{room: room, random: env.NewRandom(0, "")}
	state, reached := &env.NewStates(DrivingSpec(), 1)[0], 0
	for episode := range int64(episodes) {
		state.Clear()
		_ = d.Reset(env.Start{Seed: env.EpisodeSeed(0, env.Evaluation, episode)}, state)
		for step := 0; step < room.drivingHorizon() && state.End == env.Running; step++ {
			_ = d.Step(env.Action{Index: controller.Move(state.Observation)}, state)
		}
		if state.Reward > 0 {
			reached++
		}
	}
	return float64(reached) / episodes
}
