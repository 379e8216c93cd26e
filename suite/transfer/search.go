package transfer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

// longestHold is how often a test's last action is repeated, unless the episode ends first.
const longestHold = 20

// search holds what can be set up in a lab. It is gathered once, for all cases.
type search struct {
	Options
	lab      Lab
	solo     *env.Solo
	random   *env.Random
	from, to scale
	intents  []*intent
	metric   metric

	settings []setting
	actions  []*move
	// situations begins with so many starts.
	situations []*situation
	starts     int
	seen       map[string]bool
	candidates []candidate
	complete   bool

	measure distance.Measure
	groups  []group
}

// group has the candidates that behave alike.
type group struct {
	profile distance.Profile
	members []candidate
}

func newSearch(source *env.Spec, lab Lab, options Options) *search {
	return &search{
		Options: options, lab: lab, solo: env.NewSolo(lab.Game, 0), random: env.NewRandom(options.Seed, "transfer"),
		from: newScale(source), to: newScale(lab.Game.Spec()), seen: map[string]bool{},
	}
}

func (s *search) prepare(ctx context.Context, source env.Game) error {
	s.metric = metricOf(s.intents)
	s.findSettings()
	s.listActions()
	if err := s.addStarts(); err != nil || s.Method == Copy {
		return err
	}
	if err := s.addCandidates(ctx); err != nil || s.Method == Euclidean {
		return err
	}
	// Breadth first never gets as deep as a long case, so each adds its own way.
	for i := 0; i < len(s.intents) && s.Method == Exact && !s.complete; i++ {
		followed, err := s.follow(s.intents[i])
		if err != nil {
			return err
		}
		s.candidates = append(s.candidates, followed)
	}
	if err := s.profileIntents(source); err != nil {
		return err
	}
	return s.profileCandidates(ctx)
}

func (s *search) profileIntents(source env.Game) error {
	measure, err := s.Measure(source)
	if err != nil {
		return err
	}
	states := make([]distance.State, len(s.intents))
	for i, in := range s.intents {
		states[i] = in.state
	}
	profiles, err := measure.Profiles(states)
	for i, profile := range profiles {
		s.intents[i].profile = profile
	}
	return err
}

func (s *search) profileCandidates(ctx context.Context) (err error) {
	if s.measure, err = s.Measure(s.lab.Game); err != nil {
		return err
	}
	const batch = 1024
	known := map[string]int{}
	for part := range slices.Chunk(s.candidates, batch) {
		states := make([]distance.State, len(part))
		for i, c := range part {
			states[i] = distance.State{Start: c.start, Prefix: c.prefix, Observation: c.observation, Held: c.move.Action}
		}
		profiles, err := s.measure.Profiles(states)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return fmt.Errorf("in the lab: %w", err)
		}
		for i, profile := range profiles {
			id := key(profile)
			if _, ok := known[id]; !ok {
				known[id], s.groups = len(s.groups), append(s.groups, group{profile: profile})
			}
			g := &s.groups[known[id]]
			g.members = append(g.members, part[i])
		}
	}
	return nil
}

func (s *search) choose(in *intent) (_ *Test, err error) {
	test := &Test{Original: in.Original, search: s, intent: in}
	switch s.Method {
	case Copy:
		test.choice, err = s.follow(in)
	case Euclidean:
		best, _ := least(len(s.candidates), func(i int) float64 { return s.metric.between(in.point, s.candidates[i].point()) })
		test.choice = s.candidates[best]
	default:
		s.chooseByBehaviour(test)
	}
	return test, err
}

// chooseByBehaviour settles ties for the shorter test, then for the one that looks most like the case.
func (s *search) chooseByBehaviour(test *Test) {
	const tie = 1e-9
	test.Distance = math.Inf(1)
	var nearest []*group
	for i := range s.groups {
		switch d := s.measure.Between(test.intent.profile, s.groups[i].profile); {
		case d < test.Distance-tie:
			test.Distance, nearest = d, append(nearest[:0], &s.groups[i])
		case d <= test.Distance+tie:
			nearest = append(nearest, &s.groups[i])
		}
	}
	steps, gap := math.MaxInt, 0.0
	for _, g := range nearest {
		for _, c := range g.members {
			if d := s.metric.between(test.intent.point, c.point()); len(c.prefix) < steps || len(c.prefix) == steps && d < gap {
				steps, gap, test.choice, test.profile = len(c.prefix), d, c, g.profile
			}
		}
	}
}

// realise writes the choice as a case. The check cuts it off where its episode ends.
func (s *search) realise(test *Test) error {
	spec, choice, original := s.to.spec, test.choice, test.Original.Case
	hold := longestHold
	if spec.Horizon > 0 {
		hold = max(1, min(hold, spec.Horizon-len(choice.prefix)))
	}
	actions := slices.Concat(choice.prefix, slices.Repeat([]env.Action{choice.move.Action}, hold))
	test.Case = &cases.Case{
		Version: cases.Version, Failure: original.Failure, Risk: spec.Failures[slices.Index(spec.FailureNames(), original.Failure)].Risk,
		SystemName: spec.Name, SystemVersion: spec.Version, Seed: choice.start.Seed, Start: choice.start.Values, ActionNames: map[int]string{},
	}
	if s.Check {
		played, err := s.check(test, actions)
		if err != nil {
			return fmt.Errorf("in the lab: %w", err)
		}
		actions = actions[:max(played, 1)]
	}
	for _, action := range actions {
		if test.Case.Actions = append(test.Case.Actions, cases.Action(action)); spec.Actions.Finite() {
			test.Case.ActionNames[action.Index] = spec.Actions.Names[action.Index]
		}
	}
	return nil
}

func (s *search) check(test *Test, actions []env.Action) (played int, err error) {
	state, err := s.solo.Reset(test.choice.start)
	for ; err == nil; played++ {
		test.Case.Trace = append(test.Case.Trace, cases.Moment{Observation: slices.Clone(state.Observation), Measurements: slices.Clone(state.Measurements)})
		if failure := find(s.to.spec, state, test.Case.Failure); failure != nil {
			test.Reproduced, test.Signature = true, failure.Signature
		}
		if test.Reproduced || played == len(actions) || state.End != env.Running || !state.Allows(actions[played]) {
			return played, nil
		}
		state, err = s.solo.Step(actions[played])
	}
	return 0, err
}

// Setup says what a test chooses, for people.
func (t *Test) Setup() (start, action string) {
	var fields []env.Field
	var values []float64
	for _, field := range t.search.settings {
		fields, values = append(fields, field.Field), append(values, t.Case.Start[field.Name])
	}
	return env.DescribeValues(fields, values), t.search.to.spec.Actions.Describe(t.choice.move.Action)
}
