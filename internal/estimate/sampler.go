package estimate

import (
	"context"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// hit is an episode's first failure of a kind. Later steps cannot undo it, so they do not enter its weight.
type hit struct {
	kind   int
	weight float64
}

// trace is what is kept of an episode.
type trace struct {
	nominal bool
	hits    []hit
	// lost episodes have the weight of the steps until then.
	lost       bool
	lostWeight float64
	steps      int64

	// While adapting, only one way's margin and failures count. Closest is the lowest margin,
	// or -Inf after a failure, and course is what had been drawn by then.
	closest float64
	course
}

func (t *trace) failed(kind int) bool {
	return slices.ContainsFunc(t.hits, func(h hit) bool { return h.kind == kind })
}

// course sums up the disturbances of an episode so far.
type course struct {
	// logRatios has each tilt's likelihood over the nominal.
	logRatios []float64
	// For each cell of finite actions, seen counts them and expected sums their nominal chances.
	// For real ones, seen sums the scores and expected counts them.
	seen, expected []float64
}

func (c *course) copyFrom(other *course) {
	c.logRatios = append(c.logRatios[:0], other.logRatios...)
	c.seen, c.expected = append(c.seen[:0], other.seen...), append(c.expected[:0], other.expected...)
}

type lane struct {
	course
	trace *trace
	tilt  *tilt
	// The policy's dice are apart from the disturbances', so its choice is settled before each draw.
	random, leadRandom *env.Random
	memo               policy.Memo
}

// sampler draws episodes from a proposal, as an agent of the one loop. All of an episode's
// chance comes from its number, so the lanes make no difference.
type sampler struct {
	agent.Agent
	Options
	game    env.Game
	nominal *nominal
	grid    grid
	// way is the one that is being adapted to.
	way way

	proposal *proposal
	purpose  env.Purpose
	// number counts all episodes, and waiting has the traces of those that a batch has yet to open.
	number          int64
	traces, waiting []trace
	lanes           []lane
	err             error

	chances []float64
	lead    env.Action
	view    env.State
}

func newSampler(game env.Game, nominal *nominal, options Options) *sampler {
	spec := game.Spec()
	s := &sampler{
		Agent: agent.NewRandom(agent.Setup{Spec: spec}), Options: options, game: game, nominal: nominal, grid: newGrid(spec),
		way: way{margin: -1}, chances: make([]float64, len(spec.Actions.Names)), lead: env.NewActions(spec, 1)[0],
	}
	for range game.Lanes() {
		s.lanes = append(s.lanes, lane{random: env.NewRandom(0, ""), leadRandom: env.NewRandom(0, "")})
	}
	return s
}

func (s *sampler) adapting() bool { return s.purpose == env.Training }

// play returns the traces of so many episodes. They are valid until the next call.
func (s *sampler) play(ctx context.Context, p *proposal, purpose env.Purpose, episodes int, spent *Effort) ([]trace, error) {
	s.traces = append(s.traces, make([]trace, max(episodes-len(s.traces), 0))...)
	s.proposal, s.purpose, s.waiting = p, purpose, s.traces[:episodes]
	loop := train.NewLoop(s.game, s, train.Options{Episodes: int64(episodes), Lost: s.lose, Starter: agent.NewStarter(s.Starts)})
	err := loop.Run(ctx)
	if s.err != nil {
		return nil, s.err
	}
	tally := loop.Tally()
	spent.Episodes, spent.Steps, spent.Lost = spent.Episodes+tally.Episodes, spent.Steps+tally.Steps, spent.Lost+tally.LostEpisodes
	return s.traces[:episodes], err
}

// Open implements [agent.Director].
func (s *sampler) Open(i int, opening *agent.Opening) {
	s.number++
	opening.Start.Seed = env.EpisodeSeed(s.Seed, s.purpose, s.number)
	if s.Starts != nil {
		opening.Start.Values = s.Starts.Draw(opening.Start.Seed)
	}
	l, dice := &s.lanes[i], s.number<<31|opening.Start.Seed
	l.random.Reseed(dice, "disturbances")
	l.leadRandom.Reseed(dice, "lead")
	l.memo.Clear()
	picked, cells := s.proposal.pick(l.random.Rand), 0
	l.tilt, l.trace, s.waiting = &s.proposal.tilts[picked], &s.waiting[0], s.waiting[1:]
	*l.trace = trace{nominal: picked == 0, hits: l.trace.hits[:0], closest: math.Inf(1), course: l.trace.course}
	if s.adapting() {
		cells = s.grid.cells()
	}
	l.logRatios, l.seen, l.expected = zeros(l.logRatios, len(s.proposal.tilts)), zeros(l.seen, cells), zeros(l.expected, cells)
}

func zeros(values []float64, size int) []float64 {
	values = slices.Grow(values[:0], size)[:size]
	clear(values)
	return values
}

// Direct implements [agent.Director].
func (s *sampler) Direct(int, *env.State) agent.Direction { return agent.Direction{} }

// Act implements [agent.Agent].
func (s *sampler) Act(i int, state *env.State, action *env.Action) {
	l, row := &s.lanes[i], s.grid.row(state.Elapsed)
	if s.Lead != nil {
		s.consult(l, state)
	}
	if s.grid.finite {
		s.actFinite(l, row, state, action)
	} else {
		s.actReal(l, row, action)
	}
}

// consult asks the policy. One that was trained on a budget sees all of it left.
func (s *sampler) consult(l *lane, state *env.State) {
	if spec := s.Lead.Spec(); spec.Budgeted {
		s.view.CopyFrom(state)
		s.view.Observation = append(s.view.Observation, spec.Observation[len(spec.Observation)-1].Max)
		state = &s.view
	}
	if planner, plans := s.Lead.(*policy.Planner); plans {
		planner.Plan(&planner.Aim, state, &l.memo, l.leadRandom.Rand, &s.lead)
	} else {
		s.Lead.Act(state, l.leadRandom.Rand, &s.lead)
	}
}

func (s *sampler) actFinite(l *lane, row int, state *env.State, action *env.Action) {
	if err := s.nominal.chances(state, s.chances); err != nil {
		s.err, action.Index = err, slices.Index(state.Mask, true)
		return
	}
	lead := -1
	if s.Lead != nil && s.chances[s.lead.Index] > 0 {
		lead = s.lead.Index
	}
	action.Index = l.tilt.draw(row, s.chances, lead, l.random.Rand)
	for i := 1; i < len(l.logRatios); i++ {
		l.logRatios[i] += s.proposal.tilts[i].logRatio(row, s.chances, lead, action.Index)
	}
	if s.adapting() {
		l.seen[row+action.Index]++
		for i, chance := range s.chances {
			l.expected[row+i] += chance
		}
	}
}

func (s *sampler) actReal(l *lane, row int, action *env.Action) {
	for j := range s.nominal.fields {
		field, cell, lead := &s.nominal.fields[j], row+j, 0.0
		if s.Lead != nil {
			lead = field.score(s.lead.Vector[j])
		}
		score := l.tilt.mean(cell, lead) + l.tilt.spread[cell]*l.random.NormFloat64()
		action.Vector[j] = field.value(score)
		for i := 1; i < len(l.logRatios); i++ {
			l.logRatios[i] += s.proposal.tilts[i].logDensityRatio(cell, lead, score)
		}
		if s.adapting() {
			l.seen[cell], l.expected[cell] = l.seen[cell]+score, l.expected[cell]+1
		}
	}
}

func (s *sampler) weight(l *lane) float64 { return math.Exp(logWeight(s.proposal.shares, l.logRatios)) }

// Observe implements [agent.Agent].
func (s *sampler) Observe(step *agent.Step) error {
	if step.To.End == env.Lost {
		return s.err
	}
	l := &s.lanes[step.Lane]
	t, closer := l.trace, false
	t.steps++
	for _, failure := range step.To.Failures {
		if !t.failed(failure.Kind) && (!s.adapting() || slices.Contains(s.way.kinds, failure.Kind)) {
			t.hits, t.closest, closer = append(t.hits, hit{failure.Kind, s.weight(l)}), math.Inf(-1), true
		}
	}
	if margin := s.way.margin; margin >= 0 && step.To.Measurements[margin] < t.closest {
		t.closest, closer = step.To.Measurements[margin], true
	}
	if closer && s.adapting() {
		t.copyFrom(&l.course)
	}
	return s.err
}

func (s *sampler) lose(episode *train.Episode) {
	l := &s.lanes[episode.Lane]
	l.trace.lost, l.trace.lostWeight = true, s.weight(l)
	if s.Lost != nil {
		s.Lost(episode.Cause)
	}
}
