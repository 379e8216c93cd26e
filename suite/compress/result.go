package compress

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// RandomDraws is how many random choices a baseline is the mean of.
const RandomDraws = 20

// Result is a compression's record.
type Result struct {
	Method string `json:"method"`
	// Distance is "exact" or a learned one's file.
	Distance string `json:"distance"`
	// Cases counts the originals, and Behaviours those that the distance tells apart.
	Cases      int `json:"cases"`
	Behaviours int `json:"behaviours"`
	// Steps is the length of the cases kept, in all.
	Steps int `json:"steps"`
	Score
	// Random is the mean score of random choices of the size or the steps asked for.
	Random Score `json:"random"`
	// Passing counts the generated cases that met no failure.
	Passing int `json:"passing"`
	// Dropped names the kinds of failure that an original has and no kept case.
	Dropped    []string  `json:"dropped_failures"`
	Kept       []Kept    `json:"kept"`
	Comparison []Measure `json:"comparison,omitempty"`
	// Map places originals in the latent space: x, y and the distance to the nearest case kept.
	Map [][3]float64 `json:"map,omitempty"`
}

// Kept is a case of the compressed suite.
type Kept struct {
	Case *cases.Case `json:"-"`
	File string      `json:"file"`
	// Original is empty for a generated case.
	Original string `json:"original,omitempty"`
	State    string `json:"state"`
	Action   string `json:"action"`
	// Cases counts the originals to which this is the nearest, and Radius is the farthest's distance.
	Cases  int                 `json:"cases"`
	Radius float64             `json:"radius"`
	Latent [latentSize]float64 `json:"latent"`
}

// Measure is one method's score at one size.
type Measure struct {
	Method string `json:"method"`
	Size   int    `json:"size"`
	Score
}

// Compress keeps or generates at most size cases, and lists first those that stand for most.
func (s *Suite) Compress(ctx context.Context, method string, size int) (*Result, error) {
	kept, err := s.choose(ctx, method, size)
	if err != nil {
		return nil, err
	}
	return s.describe(method, kept, s.baseline(size)), nil
}

func (s *Suite) describe(method string, kept []input, random Score) *Result {
	covered := s.cover(kept)
	r := &Result{Method: method, Cases: len(s.inputs), Behaviours: len(s.behaviours), Score: covered.Score, Random: random, Steps: stepsOf(kept), Dropped: []string{}}
	for _, in := range kept {
		r.Kept = append(r.Kept, Kept{Case: in.Case, State: env.DescribeValues(s.spec.Observation, in.state.Observation), Action: s.spec.Actions.Describe(in.state.Held)})
		if in.latent != nil && in.Case.Failure == "" {
			r.Passing++
		}
		if in.latent == nil {
			r.Kept[len(r.Kept)-1].Original = in.Name
		}
	}
	for b, k := range covered.nearest {
		r.Kept[k].Cases, r.Kept[k].Radius = r.Kept[k].Cases+s.behaviours[b].cases, max(r.Kept[k].Radius, covered.gap[b])
	}
	for _, failure := range s.spec.FailureNames() {
		if has := func(in input) bool { return in.Case.Failure == failure }; slices.ContainsFunc(s.inputs, has) && !slices.ContainsFunc(kept, has) {
			r.Dropped = append(r.Dropped, failure)
		}
	}
	s.chart(r, kept, covered)
	slices.SortStableFunc(r.Kept, func(a, b Kept) int { return cmp.Compare(b.Cases, a.Cases) })
	for i := range r.Kept {
		name := cmp.Or(r.Kept[i].Original, "generated")
		r.Kept[i].File = fmt.Sprintf("%0*d-%s.json", len(strconv.Itoa(len(kept))), i+1, strings.TrimSuffix(name, filepath.Ext(name)))
	}
	return r
}

// chart draws the latent map. Methods that have no autoencoder borrow the one that knows behaviour.
func (s *Suite) chart(r *Result, kept []input, covered coverage) {
	const mostMapped = 2000
	method := Pivot
	if r.Method == Autoencoder {
		method = Autoencoder
	}
	m, round := s.model(method), func(value float64) float64 { return math.Round(value*1000) / 1000 }
	for n := range min(len(s.inputs), mostMapped) {
		i := n * len(s.inputs) / min(len(s.inputs), mostMapped)
		at := m.encode(m.rows[i])
		r.Map = append(r.Map, [3]float64{round(at[0]), round(at[1]), round(covered.gap[s.of[i]])})
	}
	for k, in := range kept {
		if in.latent != nil {
			r.Kept[k].Latent = *in.latent
		} else {
			r.Kept[k].Latent = m.encode(m.rows[slices.IndexFunc(s.inputs, func(other input) bool { return other.Case == in.Case })])
		}
	}
}

func (s *Suite) baseline(size int) Score {
	size = min(size, len(s.inputs))
	return s.meanScore(size, func(random *env.Random) []input { return s.sample(size, random) })
}

// meanScore draws fewer times for a suite so large that one draw is slow, and then varies little.
func (s *Suite) meanScore(size int, draw func(*env.Random) []input) (mean Score) {
	random, draws := env.NewRandom(s.seed, "baseline"), min(max(mostWork/measuringCost/(size*len(s.behaviours)), 1), RandomDraws)
	for range draws {
		score := s.cover(draw(random)).Score
		mean.Radius, mean.Mean = mean.Radius+score.Radius/float64(draws), mean.Mean+score.Mean/float64(draws)
	}
	return mean
}

// Compare scores every method at the thesis's sizes, the squares from 4 to 81, below size and at size.
func (s *Suite) Compare(ctx context.Context, size int) (measures []Measure, err error) {
	size = min(size, len(s.inputs))
	var sizes []int
	for side := 2; side <= 9 && side*side < size; side++ {
		sizes = append(sizes, side*side)
	}
	for _, n := range append(sizes, size) {
		for _, method := range Methods {
			if method == Random {
				measures = append(measures, Measure{method, n, s.baseline(n)})
				continue
			}
			kept, err := s.choose(ctx, method, n)
			if err != nil {
				return nil, err
			}
			measures = append(measures, Measure{method, n, s.cover(kept).Score})
		}
	}
	return measures, nil
}
