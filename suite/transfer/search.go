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

// learnedTie is how far estimates may differ and still count as equal. Without it all cases
// that end alike would get the same test.
const learnedTie = 0.05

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
	rivals  map[string][]rival
}

// group has the candidates that behave alike.
type group struct {
	profile distance.Profile
	members []candidate
}

func newSearch(source *env.Spec, lab Lab, options Options) *search {
	return &search{
		Options: options, lab: lab, solo: env.NewSolo(lab.Game, 0), random: env.NewRandom(options.Seed, "transfer"),
		from: newScale(source), to: newScale(lab.Game.Spec()), seen: map[string]bool{}, rivals: map[string][]rival{},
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
		in := s.intents[i]
		in.profile = profile
		if learned, ok := measure.(*distance.Elsewhere); ok {
			if known := learned.Ended(&in.after); known != nil {
				in.profile = known
			}
		}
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
			if s.Method == Learned {
				// No two estimates are equal.
				s.groups = append(s.groups, group{profile, part[i : i+1]})
				continue
			}
			id := distance.Key(profile)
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
	test := &Test{Original: in.Fitted, search: s, intent: in}
	switch s.Method {
	case Copy:
		test.choice, err = s.follow(in)
	case Euclidean:
		best := distance.Nearest(len(s.candidates), func(i int) float64 { return s.metric.between(in.point, s.candidates[i].point()) })
		test.choice = s.candidates[best]
	default:
		s.chooseByBehaviour(test)
	}
	return test, err
}

// rival is a group and its distance from some intent.
type rival struct {
	*group
	distance float64
}

// nearest returns the groups that tie for the least distance. Many cases share a profile.
func (s *search) nearest(profile distance.Profile) []rival {
	id := distance.Key(profile)
	if known, ok := s.rivals[id]; ok {
		return known
	}
	tie, lowest := 1e-9, math.Inf(1)
	if s.Method == Learned {
		tie = learnedTie
	}
	var rivals []rival
	for i := range s.groups {
		if d := s.measure.Between(profile, s.groups[i].profile); d <= lowest+tie {
			rivals, lowest = append(rivals, rival{&s.groups[i], d}), min(lowest, d)
		}
	}
	s.rivals[id] = slices.DeleteFunc(rivals, func(r rival) bool { return r.distance > lowest+tie })
	return s.rivals[id]
}

// chooseByBehaviour settles ties for the shorter test, then for the one that looks most like the case.
func (s *search) chooseByBehaviour(test *Test) {
	steps, gap := math.MaxInt, 0.0
	for _, r := range s.nearest(test.intent.profile) {
		for _, c := range r.members {
			if d := s.metric.between(test.intent.point, c.point()); len(c.prefix) < steps || len(c.prefix) == steps && d < gap {
				steps, gap, test.choice, test.profile, test.Distance = len(c.prefix), d, c, r.profile, r.distance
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
	test.Case = cases.New(spec, choice.start)
	test.Case.Failure, test.Case.Risk = original.Failure, spec.Failures[slices.Index(spec.FailureNames(), original.Failure)].Risk
	if s.Check {
		played, err := s.check(test, actions)
		if err != nil {
			return fmt.Errorf("in the lab: %w", err)
		}
		actions = actions[:max(played, 1)]
	}
	for _, action := range actions {
		test.Case.Take(spec, action)
	}
	return nil
}

func (s *search) check(test *Test, actions []env.Action) (played int, err error) {
	state, err := s.solo.Reset(test.choice.start)
	for ; err == nil; played++ {
		test.Case.Trace = append(test.Case.Trace, cases.MomentOf(state))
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
