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

type lane struct {
	course
	trace *trace
	tilt  *tilt
	// end is where a sliding tilt's run-up ends. There is a slide for each tilt of the proposal.
	end    int
	slides []slide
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

	// drawn is the step in hand. The policy's choice for it is lead, with an index of -1 for none.
	drawn      tally
	lead       env.Action
	leadScores []float64
	view       env.State
}

func newSampler(game env.Game, nominal *nominal, options Options) *sampler {
	spec := game.Spec()
	s := &sampler{
		Agent: agent.NewRandom(agent.Setup{Spec: spec}), Options: options, game: game, nominal: nominal, grid: newGrid(spec),
		way: way{margin: -1}, lead: env.NewActions(spec, 1)[0], leadScores: make([]float64, len(spec.Actions.Box)),
	}
	s.drawn.reset(s.grid.width)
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
	l.whole.reset(cells)
	l.lately.reset(cells)
	tilts := s.proposal.tilts
	l.logRatios, l.slides = zeros(l.logRatios, len(tilts)), slices.Grow(l.slides[:0], len(tilts))[:len(tilts)]
	for i := range tilts {
		if tilts[i].slides {
			l.slides[i].reset(tilts[i].grid)
		}
	}
	if l.tilt.slides {
		l.end = l.random.IntN(l.tilt.horizon)
	}
}

// Direct implements [agent.Director].
func (s *sampler) Direct(int, *env.State) agent.Direction { return agent.Direction{} }

// Act implements [agent.Agent].
func (s *sampler) Act(i int, state *env.State, action *env.Action) {
	l := &s.lanes[i]
	if s.Lead != nil {
		s.consult(l, state)
	}
	stretch := s.grid.row(state.Elapsed)
	drawer, row := l.tilt, stretch
	if drawer.slides {
		var within bool
		if row, within = drawer.rowBefore(l.end, state.Elapsed); !within {
			drawer, row = &s.proposal.tilts[0], 0
		}
	}
	if s.grid.finite {
		s.drawFinite(l, drawer, row, state, action)
	} else {
		s.drawReal(l, drawer, row, action)
	}
	if s.err == nil {
		s.account(l, stretch, action)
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

func (s *sampler) drawFinite(l *lane, t *tilt, row int, state *env.State, action *env.Action) {
	chances := s.drawn.expected
	if err := s.nominal.chances(state, chances); err != nil {
		s.err, action.Index = err, slices.Index(state.Mask, true)
		return
	}
	if s.Lead == nil || chances[s.lead.Index] == 0 {
		s.lead.Index = -1
	}
	action.Index = t.draw(row, chances, s.lead.Index, l.random.Rand)
	clear(s.drawn.seen)
	s.drawn.seen[action.Index] = 1
}

func (s *sampler) drawReal(l *lane, t *tilt, row int, action *env.Action) {
	for j := range s.nominal.fields {
		field := &s.nominal.fields[j]
		if s.Lead != nil {
			s.leadScores[j] = field.score(s.lead.Vector[j])
		}
		score := t.mean(row+j, s.leadScores[j]) + t.spread[row+j]*l.random.NormFloat64()
		action.Vector[j], s.drawn.seen[j], s.drawn.expected[j] = field.value(score), score, 1
	}
}

// logRatio says how much likelier a row of a tilt makes what was just drawn than it nominally is.
func (s *sampler) logRatio(t *tilt, row int, action *env.Action) (sum float64) {
	if s.grid.finite {
		return t.logRatio(row, s.drawn.expected, s.lead.Index, action.Index)
	}
	for j, score := range s.drawn.seen {
		sum += t.logDensityRatio(row+j, s.leadScores[j], score)
	}
	return sum
}

// account adds what was just drawn to the lane's course.
func (s *sampler) account(l *lane, row int, action *env.Action) {
	for i := 1; i < len(l.logRatios); i++ {
		if t := &s.proposal.tilts[i]; t.slides {
			l.slides[i].add(t.grid, func(row int) float64 { return s.logRatio(t, row, action) })
		} else {
			l.logRatios[i] += s.logRatio(t, row, action)
		}
	}
	if s.adapting() {
		l.note(row, &s.drawn)
	}
}

// sumSlides brings the sliding tilts' ratios up to date, which costs too much for every step.
func (s *sampler) sumSlides(l *lane) {
	for i := range l.logRatios {
		if t := &s.proposal.tilts[i]; t.slides {
			l.logRatios[i] = l.slides[i].logRatio(t.grid)
		}
	}
}

func (s *sampler) weight(l *lane) float64 {
	s.sumSlides(l)
	return math.Exp(logWeight(s.proposal.shares, l.logRatios))
}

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
		s.sumSlides(l)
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
