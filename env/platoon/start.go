package platoon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/model/component"
)

// sampleField is the start field that numbers the samples from 1. The model's own fields follow it.
const sampleField = "sample"

const maxDistance = 100_000 // km

// starts knows the roads on which an episode may begin.
type starts struct {
	samples []road
	// The model's start fields state any other.
	fields []env.StartField
	read   func(values map[string]float64) (component.Configuration, error)
	// slots and farthest are the most vehicles and kilometres.
	slots    int
	farthest float64
}

func loadStarts(ctx context.Context, config Config) (*starts, error) {
	model, err := component.Load(config.Model)
	if err != nil {
		return nil, setting.Errorf("model", "%v", err)
	}
	s := &starts{fields: model.StartFields(), read: model.FromStart}
	if err := s.measure(); err != nil {
		return nil, setting.Errorf("model", "%v", err)
	}
	all, err := model.Enumerate(ctx, config.SampleSeed, component.DefaultLimit)
	if err != nil {
		return nil, blame(ctx, "model", err)
	}
	chosen, err := model.Sample(ctx, all.Configurations, component.Sampling{Count: config.Samples, Close: config.Starts == "close"})
	if err != nil {
		return nil, blame(ctx, "samples", err)
	}
	for _, configuration := range chosen {
		sample, err := roadOf(configuration)
		if err != nil {
			return nil, setting.Errorf("model", "%v", err)
		}
		s.samples = append(s.samples, sample)
	}
	return s, nil
}

// blame names the setting, unless the run was interrupted.
func blame(ctx context.Context, key string, err error) error {
	if ctx.Err() != nil {
		return err
	}
	return setting.Errorf(key, "%v", err)
}

// measure checks that the model's vehicles are ones that the game can drive.
func (s *starts) measure() error {
	most := func(name string, limit float64) float64 {
		at := slices.IndexFunc(s.fields, func(f env.StartField) bool { return f.Name == name })
		if at < 0 || s.fields[at].Min < 0 || s.fields[at].Max > limit {
			return -1
		}
		return s.fields[at].Max
	}
	s.slots, s.farthest = int(most("vehicle_count", maxVehicles)), most("vehicle1_distance", maxDistance)
	switch {
	case s.slots < 1:
		return fmt.Errorf("needs a type Vehicle, of which there are at most %d", maxVehicles)
	case s.farthest < 0 || most("vehicle1_battery", 100) < 0:
		return fmt.Errorf("a Vehicle needs the parameters battery, within 0 to 100, and distance, within 0 to %d", maxDistance)
	}
	return nil
}

func (s *starts) startFields() []env.StartField {
	return append([]env.StartField{{Name: sampleField, Min: 1, Max: float64(len(s.samples)), Whole: true}}, s.fields...)
}

// choose returns the road that the values state, or else a sample.
func (s *starts) choose(values map[string]float64, random *env.Random) (road, error) {
	number, numbered := values[sampleField]
	switch {
	case len(values) == 0:
		return s.samples[random.IntN(len(s.samples))], nil
	case numbered && len(values) > 1:
		return road{}, errors.New("set either sample or the fields of a configuration")
	case numbered && (number != math.Trunc(number) || number < 1 || number > float64(len(s.samples))):
		return road{}, fmt.Errorf("sample cannot be %v", number)
	case numbered:
		return s.samples[int(number)-1], nil
	}
	for name := range values {
		if !slices.ContainsFunc(s.fields, func(f env.StartField) bool { return f.Name == name }) {
			return road{}, fmt.Errorf("there is no start field %q", name)
		}
	}
	configuration, err := s.read(values)
	if err != nil {
		return road{}, err
	}
	return roadOf(configuration)
}

func emptyRoad() (r road) {
	for i := range r.Vehicles {
		r.Vehicles[i].Leader = nobody
	}
	return r
}

// roadOf starts each usage automaton in the state that a configuration implies.
func roadOf(c component.Configuration) (road, error) {
	r, vehicles := emptyRoad(), c.OfType("Vehicle")
	r.Station = len(c.OfType("Station")) > 0
	for i, at := range vehicles {
		v, part := &r.Vehicles[i], c.Components[at]
		v.Usage = alone
		v.Energy, v.Distance = int32(math.Round(part.Parameters["battery"]*percent)), int32(math.Round(part.Parameters["distance"]*kilometre))
		switch {
		case part.Parent != component.NoParent:
			leader := slices.Index(vehicles, c.Delegate(part.Parent, "leader"))
			if leader < 0 {
				return r, fmt.Errorf("%s must delegate its interface leader to a Vehicle", c.Components[part.Parent].Name)
			}
			r.place(i, leader)
		case len(c.Bound(at, "docks")) > 0:
			v.Usage = docked
		}
	}
	return r, nil
}
