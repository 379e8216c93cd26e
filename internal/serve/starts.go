package serve

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// offerStarts declares the start fields as the config has narrowed them and handed them out.
func (s *Server) offerStarts(starter *agent.Starter, chooses bool) {
	spec, starts := *s.spec, &policy.Starts{Ranges: s.spec.Start}
	if starter != nil {
		starts = starter.Starts
	}
	spec.Start = nil
	for _, field := range s.spec.Start {
		field.Controllable = false
		if at := slices.IndexFunc(starts.Ranges, func(f env.StartField) bool { return f.Name == field.Name }); at >= 0 {
			field = starts.Ranges[at]
		} else if value, fixed := starts.Fixed[field.Name]; fixed {
			field.Min, field.Max = value, value
		}
		field.Controllable = field.Controllable && chooses
		spec.Start = append(spec.Start, field)
	}
	if s.spec = &spec; chooses {
		s.among = starts.States
	}
}

// readStart returns the start of the request's nth lane.
func (s *Server) readStart(n int) (env.Start, error) {
	seed, start := s.request.Seed, env.Start{Seed: train.NextSeed, Values: s.request.Start}
	if s.request.Seeds != nil {
		seed = s.request.Seeds[n]
	}
	if s.request.Starts != nil {
		start.Values = s.request.Starts[n]
	}
	if seed != nil {
		if start.Seed = int64(*seed); !isIndex(*seed, math.MaxInt32+1) {
			return start, refuse("the seed is %v; it must be a whole number from 0 to 2^31 - 1", *seed)
		}
	}
	if len(start.Values) == 0 {
		return start, nil
	}
	offered := s.offeredState(start.Values)
	for _, name := range slices.Sorted(maps.Keys(start.Values)) {
		if _, listed := offered[name]; !listed {
			if err := s.checkStart(name, start.Values[name]); err != nil {
				return start, err
			}
		}
	}
	return start, nil
}

// offeredState returns the one of among that values hold, if any.
func (s *Server) offeredState(values map[string]float64) map[string]float64 {
	for _, state := range s.among {
		merged := maps.Clone(values)
		if maps.Copy(merged, state); maps.Equal(merged, values) {
			return state
		}
	}
	return nil
}

func (s *Server) checkStart(name string, value float64) error {
	var names []string
	for _, field := range s.spec.Start {
		switch {
		case field.Name != name:
			names = append(names, field.Name)
		case value < field.Min || value > field.Max:
			return fmt.Errorf("%w: %q is %v, outside %v to %v", env.ErrBadStart, name, value, field.Min, field.Max)
		case field.Whole && value != math.Trunc(value):
			return fmt.Errorf("%w: %q is %v, not a whole number", env.ErrBadStart, name, value)
		case s.race && !field.Controllable && field.Min < field.Max:
			return refuse("with --steps or --out only controllable start fields may be set, and %q is not; see start.choose", name)
		default:
			return nil
		}
	}
	if len(names) == 0 {
		return refuse("the game has no start fields")
	}
	return refuse("there is no start field %s; %s", protocol.Quote(name), setting.Suggest(protocol.LastBytes(name, protocol.MaxQuoteBytes), names))
}
