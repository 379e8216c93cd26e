package estimate

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

var repetitions = flag.Int("repetitions", 6, "how many seeds coverage is measured over")
var firstSeed = flag.Int64("first-seed", 1, "the first of those seeds")

func options(toy toy, seed int64) Options {
	o := Options{Config: DefaultConfig(), Seed: seed}
	o.Normal, o.Uniform = toy.normal, toy.uniform
	return o
}

func run(t *testing.T, game env.Game, o Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), game, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func covers(p Probability, exact float64) bool { return p.Low <= exact && exact <= p.High }

func TestIntervalsCoverKnownAnswers(t *testing.T) {
	for _, toy := range toys() {
		t.Run(toy.name, func(t *testing.T) {
			t.Parallel()
			seeds := *repetitions
			if len(toy.formulas) > 2 && seeds < 10 {
				t.Skip("slow; pass -repetitions 10 or more")
			}
			var covered int
			var mean, steps, squares, length float64
			var widths []float64
			for seed := range int64(seeds) {
				o := options(toy, *firstSeed+seed)
				o.Episodes, o.RoundEpisodes = 3000, 500
				r := run(t, toy.game(1), o)
				if covers(r.Any, toy.exact) {
					covered++
				}
				if steps += float64(r.Adaptation.Steps+r.Estimation.Steps) / float64(seeds); r.Any.Value != nil {
					ratio := *r.Any.Value / toy.exact
					mean, squares, widths = mean+ratio, squares+(ratio-1)*(ratio-1), append(widths, (r.Any.High-r.Any.Low)/2/toy.exact)
				}
				length = float64(r.Horizon)
			}
			n := float64(len(widths))
			if n < 0.8*float64(seeds) {
				t.Fatalf("only %v of %d seeds give an estimate", n, seeds)
			}
			slices.Sort(widths)
			plain := (1 - toy.exact) / toy.exact / (squares / n) * length
			t.Logf("exact %.3g, covered %d of %d, estimated %d, mean/exact %.4f, half-width %.1f%%, steps %.0f, saved %.3gx", toy.exact, covered, seeds, len(widths), mean/n, 100*widths[len(widths)/2], steps, plain/steps)
			if floor := 0.95*float64(seeds) - 3*math.Sqrt(0.95*0.05*float64(seeds)); float64(covered) < floor || math.Abs(mean/n-1) > 0.3/math.Sqrt(n) {
				t.Error("the intervals miss, or the estimates are biased")
			}
		})
	}
}

func TestLanesMakeNoDifference(t *testing.T) {
	for _, toy := range []toy{gusts("", 0.01, 4), drift("", 3, 3), dice(1)} {
		o := quickly(toy)
		o.Lead = policy.NewRandom(&toy.spec)
		one := run(t, toy.game(1), o)
		if diff := cmp.Diff(one, run(t, toy.game(37), o)); diff != "" || !covers(one.Any, toy.exact) {
			t.Errorf("%s; exact %g; %s", one.Any.Words(), toy.exact, diff)
		}
	}
}

func TestNothingSeenGivesABound(t *testing.T) {
	toy := gusts("", 0.001, 5)
	o := options(toy, 1)
	o.Method, o.Episodes = MonteCarlo, 1000
	p := run(t, toy.game(1), o).Any
	if want := 1 - math.Pow(0.025, 1.0/1000); p.Status != NoneSeen || p.Value != nil || math.Abs(p.High-want) > 1e-9 {
		t.Errorf("got %+v, want a bound of %g", p, want)
	}
}

func TestDegenerateWeightsGiveNoEstimate(t *testing.T) {
	l := newLedger(1)
	for i := range 1000 {
		l.add(&trace{nominal: true})
		l.add(&trace{hits: []hit{{0, 1e-6 / float64((i+1)*(i+1))}}})
	}
	if p := l.probability("", &l.any); p.Status != Unreliable || p.Value != nil || p.Low != 0 || p.High < 1e-3 {
		t.Errorf("got %+v", p)
	}
}

func TestLostEpisodesWidenTheInterval(t *testing.T) {
	toy := gusts("", 0.01, 3)
	move := toy.move
	toy.move = func(w *walker, action env.Action, out *env.State) {
		// The system crashes in half of the episodes that would have failed.
		if move(w, action, out); len(out.Failures) > 0 && w.seed%2 == 0 {
			out.End = env.Lost
		}
	}
	r := run(t, toy.game(3), options(toy, 1))
	if *r.Any.Value > 0.6*toy.exact || r.Any.High < 0.97*toy.exact || r.Kinds[0].High != r.Any.High || len(r.Notes) == 0 {
		t.Errorf("%s; exact %g; notes %q", r.Any.Words(), toy.exact, r.Notes)
	}
}

func TestEachKindHasItsOwnProbability(t *testing.T) {
	toy := drift("", 3.5, 4)
	toy.spec.Failures = append(toy.spec.Failures, env.FailureKind{Name: "low", Risk: 1})
	r := run(t, toy.game(1), options(toy, 1))
	for kind, exact := range []float64{massBelow(-3.5), massBelow(-4)} {
		if p := r.Kinds[kind]; p.Value == nil || math.Abs(*p.Value/exact-1) > 0.2 {
			t.Errorf("%s: %s; exact %g", p.Failure, p.Words(), exact)
		}
	}
}

func quickly(toy toy) Options {
	o := options(toy, 1)
	o.Episodes, o.RoundEpisodes = 1000, 200
	return o
}

func TestUnitsMakeNoDifference(t *testing.T) {
	toy := dice(1)
	want := run(t, toy.game(1), quickly(toy))
	for _, unit := range []float64{0.001, 1000} {
		got := run(t, dice(unit).game(1), quickly(toy))
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Round{}, "Level")); diff != "" || got.unestimated() != "" || !covers(got.Any, toy.exact) {
			t.Errorf("in units of %v: %s; exact %g; %s", unit, got.Any.Words(), toy.exact, diff)
		}
	}
}

func TestAKindNeverSeenWidensTheIntervalForAnyFailure(t *testing.T) {
	toy := dice(1)
	// The likelier violation comes from the system's own chance, which no proposal changes.
	const oneIn = 1_000_000
	toy.exact = 1.0 / oneIn
	toy.move = func(w *walker, action env.Action, out *env.State) {
		w.sums[action.Index]++
		if out.Observation[0] = w.sums[0]; w.seed%oneIn == 0 {
			out.Observation[1] = 7
		}
	}
	r := run(t, toy.game(1), quickly(toy))
	if r.Any.Value == nil || *r.Any.Value > toy.exact/100 || r.Kinds[1].Status != NoneSeen {
		t.Fatalf("the toy should show the rarer kind alone: %+v", r.Kinds)
	}
	if !covers(r.Any, toy.exact) || r.MonteCarloSteps != 0 || !strings.Contains(strings.Join(r.Notes, ""), `no estimate for "r1"`) {
		t.Errorf("%s; exact %g; notes %q", r.Any.Words(), toy.exact, r.Notes)
	}
}

func TestAKindThatTheSystemsMarginNeverLedToIsNamed(t *testing.T) {
	toy := gusts("", 0.01, 3)
	toy.spec.Failures = append(toy.spec.Failures, env.FailureKind{Name: "melted", Risk: 1})
	r := run(t, toy.game(1), quickly(toy))
	if r.Any.High != r.Kinds[0].High || !strings.Contains(strings.Join(r.Explain(), ""), `no estimate for "melted"`) {
		t.Errorf("%s; %q", r.Any.Words(), r.Explain())
	}
}

func TestOnlySoManyMarginsAreFollowed(t *testing.T) {
	toy := dice(1)
	toy.formulas = slices.Repeat([]string{"always a < 2"}, mostWays+1)
	o := options(toy, 1)
	o.Episodes, o.Rounds, o.RoundEpisodes = 100, 1, 100
	if r := run(t, toy.game(1), o); len(r.Rounds) != mostWays || !strings.Contains(r.Notes[0], "first 32 of 33") {
		t.Errorf("%d rounds; notes %q", len(r.Rounds), r.Notes)
	}
}

func TestTruncatedNormalKeepsItsShape(t *testing.T) {
	f := newField(env.Field{Min: 0, Max: 3}, Normal{Mean: 1, SD: 2})
	for _, score := range []float64{-2.5, -0.1, 0, 1, 2.9} {
		share := (massBelow((f.value(score)-1)/2) - massBelow(-0.5)) / (massBelow(1) - massBelow(-0.5))
		if math.Abs(share-massBelow(score)) > 1e-9 || math.Abs(f.score(f.value(score))-score) > 1e-6 {
			t.Errorf("score %v gives %v", score, f.value(score))
		}
	}
}

func TestNothingIsAssumed(t *testing.T) {
	finite, box := env.Actions{Names: []string{"calm", "gust"}}, env.Actions{Box: []env.Field{{Name: "wind", Max: 1}}}
	for want, c := range map[string]struct {
		env.Actions
		Config
	}{
		"does not say how likely": {finite, Config{}},
		"add up to 0.1; name":     {finite, Config{Probabilities: map[string]float64{"gust": 0.1}}},
		"add up to 1.1, not":      {finite, Config{Probabilities: map[string]float64{"gust": 0.1, "calm": 1}}},
		"no such action":          {finite, Config{Probabilities: map[string]float64{"gusts": 1}}},
		"applies to real-valued":  {finite, Config{Normal: map[string]Normal{"gust": {SD: 1}}}},
		"nothing says how":        {box, Config{}},
		"must be from 0 to 1":     {box, Config{Normal: map[string]Normal{"wind": {2, 1}}}},
		"would have no effect":    {box, Config{Normal: map[string]Normal{"wind": {0, 1}}, Uniform: true}},
	} {
		if _, err := newNominal(c.Actions, &c.Config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
