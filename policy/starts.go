package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Starts is a distribution over the values that episodes begin with.
type Starts struct {
	Fixed map[string]float64 `json:"fixed,omitempty"`
	// Ranges are the fields that vary. Those that are not controllable are always drawn uniformly.
	Ranges []env.StartField `json:"ranges,omitempty"`
	// States all set the same fields. Each episode takes one.
	States []map[string]float64 `json:"states,omitempty"`
	// Favourites are where a tester did best. Without any, every start is as likely.
	Favourites []map[string]float64 `json:"favourites,omitempty"`
}

const (
	startsKey = "starts"
	// MostRefusals is how many starts in a row may be impossible.
	MostRefusals = 1000
)

// OffersChoice reports whether anything is the tester's to choose.
func (s *Starts) OffersChoice() bool {
	return s != nil && (len(s.States) > 1 || slices.ContainsFunc(s.Ranges, func(r env.StartField) bool { return r.Controllable }))
}

// Uniform draws with no regard to the favourites.
func (s *Starts) Uniform(random *rand.Rand) map[string]float64 {
	values := make(map[string]float64, len(s.Fixed)+len(s.Ranges))
	maps.Copy(values, s.Fixed)
	for _, r := range s.Ranges {
		if r.Whole {
			values[r.Name] = r.Min + math.Floor(random.Float64()*(r.Max-r.Min+1))
		} else {
			values[r.Name] = min(r.Min+random.Float64()*(r.Max-r.Min), r.Max)
		}
	}
	if len(s.States) > 0 {
		maps.Copy(values, s.States[random.IntN(len(s.States))])
	}
	return values
}

// Like draws a start in which the tester's choices are those of model.
func (s *Starts) Like(model map[string]float64, random *rand.Rand) map[string]float64 {
	values := s.Uniform(random)
	for name := range values {
		if i := s.rangeOf(name); i < 0 || s.Ranges[i].Controllable {
			values[name] = model[name]
		}
	}
	return values
}

func (s *Starts) rangeOf(name string) int {
	return slices.IndexFunc(s.Ranges, func(r env.StartField) bool { return r.Name == name })
}

// Vary moves some of the tester's choices, by anything from a hair to half their range.
func (s *Starts) Vary(values map[string]float64, random *rand.Rand) {
	const octaves = 7
	size, share := math.Exp2(-1-octaves*random.Float64()), 0.3+0.7*random.Float64()
	for _, r := range s.Ranges {
		if !r.Controllable || len(s.Ranges) > 1 && random.Float64() > share {
			continue
		}
		move := size * (r.Max - r.Min) * random.NormFloat64()
		if r.Whole {
			// Rounding by chance lets small moves reach the next number.
			move = math.Floor(move + random.Float64())
		}
		values[r.Name] = min(max(values[r.Name]+move, r.Min), r.Max)
	}
	if len(s.States) > 0 && random.IntN(4) == 0 {
		maps.Copy(values, s.States[random.IntN(len(s.States))])
	}
}

// Draw returns the values for a seed: a favourite, which half of the time is varied.
func (s *Starts) Draw(seed int64) map[string]float64 {
	random := env.NewRandom(seed, "start").Rand
	if len(s.Favourites) == 0 {
		return s.Uniform(random)
	}
	values := s.Like(s.Favourites[random.IntN(len(s.Favourites))], random)
	if random.IntN(2) == 0 {
		s.Vary(values, random)
	}
	return values
}

// Settle offers a start to try, and then others for as long as try wraps [env.ErrBadStart].
// Those follow from the seed alone, so a search that repeats an impossible start arrives
// at the same stand-in.
func (s *Starts) Settle(start env.Start, purpose env.Purpose, try func(env.Start) error) (settled env.Start, refused int64, err error) {
	for settled = start; ; {
		if err = try(settled); !errors.Is(err, env.ErrBadStart) {
			return settled, refused, err
		}
		if refused++; refused == MostRefusals {
			return settled, refused, fmt.Errorf("%d starts in a row were refused; the last: %w", refused, err)
		}
		settled.Seed = env.EpisodeSeed(start.Seed, purpose, refused)
		settled.Values = s.Draw(settled.Seed)
	}
}

// Fits returns an error if the system lacks a field, or allows none of its values.
func (s *Starts) Fits(spec *env.Spec) (err error) {
	check := func(name string, low, high float64) {
		i := slices.IndexFunc(spec.Start, func(f env.StartField) bool { return f.Name == name })
		if i < 0 {
			err = cmp.Or(err, fmt.Errorf("the system has no start field %q", name))
		} else if f := spec.Start[i]; high < f.Min || low > f.Max {
			err = cmp.Or(err, fmt.Errorf("the system's start field %q runs only from %v to %v", name, f.Min, f.Max))
		}
	}
	for _, r := range s.Ranges {
		check(r.Name, r.Min, r.Max)
	}
	for _, values := range append([]map[string]float64{s.Fixed}, s.States...) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			check(name, values[name], values[name])
		}
	}
	return err
}

// WithStarts returns a policy file that also carries starts, unless they are nil.
func WithStarts(file []byte, starts *Starts) ([]byte, error) {
	if starts == nil {
		return file, nil
	}
	return annotate(file, map[string]any{startsKey: starts})
}

// StartsOf returns the starts that a policy file carries, or nil.
func StartsOf(file []byte) (starts *Starts, err error) {
	metadata, _, err := decodeSafetensors(file)
	if text, carried := metadata[startsKey]; carried {
		if err := json.Unmarshal([]byte(text), &starts); err != nil {
			return nil, fmt.Errorf("its starts are damaged: %w", err)
		}
	}
	return starts, err
}
