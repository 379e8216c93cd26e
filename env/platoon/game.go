package platoon

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// The observation has roadFields values, then vehicleFields for each vehicle.
const roadFields, vehicleFields = 2, 5

// New samples the starting configurations and makes the game.
func New(ctx context.Context, config Config, lanes int) (env.Game, error) {
	if err := setting.Check(&config); err != nil {
		return nil, err
	}
	starts, err := loadStarts(ctx, config)
	if err != nil {
		return nil, err
	}
	return newGame(config, starts, lanes)
}

func newGame(config Config, starts *starts, lanes int) (env.Game, error) {
	if err := setting.Distinct("bugs", config.Bugs); err != nil {
		return nil, err
	}
	return env.WithHorizon(env.Copies(newSpec(starts), lanes, func() env.Lane {
		return &lane{Config: config, starts: starts, bugs: bugsNamed(config.Bugs), random: env.NewRandom(0, "")}
	}), config.Horizon), nil
}

func newSpec(starts *starts) *env.Spec {
	digest := sha256.Sum256(fmt.Append(nil, starts.samples))
	spec := &env.Spec{
		Name: "platoon", Version: fmt.Sprintf("%s-%.4x", version, digest), Snapshots: true,
		Observation: []env.Field{{Name: "station", Max: 1}, {Name: "busy", Max: manoeuvreSteps}},
		Measurements: []env.Field{
			{Name: "margin", Max: 1}, {Name: "rules_left", Max: float64(len(rules))}, {Name: "properties_left", Max: float64(len(properties))},
			{Name: "follower_battery", Max: 100}, {Name: "follower_distance", Max: starts.farthest},
		},
		Margin:        "margin",
		Actions:       env.Actions{Names: []string{"wait"}, Markov: true},
		Failures:      []env.FailureKind{{Name: "no eligible rule", Risk: 5}, {Name: "utility ignored", Risk: 2}},
		Start:         starts.startFields(),
		SystemActions: verbNames, Mutants: bugNames,
	}
	for v := range starts.slots {
		field := func(name string, most float64) env.Field {
			return env.Field{Name: fmt.Sprintf("v%d_%s", v+1, name), Max: most}
		}
		spec.Observation = append(spec.Observation,
			field("state", float64(docked)), field("leader", float64(starts.slots)), field("heating", 1), field("battery", 100), field("distance", starts.farthest))
		for _, name := range eventNames {
			spec.Actions.Names = append(spec.Actions.Names, fmt.Sprintf("v%d %s", v+1, name))
		}
	}
	for _, rule := range rules {
		spec.Labels = append(spec.Labels, "rule: "+rule.name)
	}
	for _, property := range properties {
		spec.Failures = append(spec.Failures, env.FailureKind{Name: property.name + " overdue", Risk: property.risk})
		for _, move := range moveNames {
			spec.Labels = append(spec.Labels, "property: "+property.name+" "+move)
		}
	}
	return spec
}

type lane struct {
	Config
	starts        *starts
	bugs, mutants bugs
	random        *env.Random
	now           moment
}

// moment is all that a snapshot needs: chance is spent at the reset.
type moment struct {
	Road       road
	Controller controller
	Monitors   monitors
	// Covered holds the labels of the episode so far.
	Covered labelSet
}

func (l *lane) view() view { return view{&l.now.Road, l.Capacity} }

func (l *lane) Reset(start env.Start, out *env.State) error {
	l.random.Reseed(start.Seed, "world")
	chosen, err := l.starts.choose(start.Values, l.random)
	if err != nil {
		return fmt.Errorf("%w: %w", env.ErrBadStart, err)
	}
	l.now = moment{Road: chosen}
	l.now.Monitors.begin(l.view())
	out.Labels = slices.Grow(out.Labels, labels)
	l.report(1, out)
	return nil
}

func (l *lane) Step(action env.Action, out *env.State) error {
	r, on := l.view(), l.bugs|l.mutants
	if action.Index != 0 {
		v, e := decode(action.Index)
		if action.Index < 0 || v >= maxVehicles || r.weight(v, e) == 0 {
			return fmt.Errorf("action number %d is not possible now", action.Index)
		}
		r.send(v, e)
		l.now.Controller.hear(v, e, on)
	}
	occupied := r.drive()
	l.now.Monitors.watch(r, out)
	if o, fired := l.now.Controller.decide(r.road, l.Capacity, on); fired {
		out.SystemAction = int(o.verb)
		judge(r, o, out)
		r.apply(o)
		l.now.Monitors.watch(r, out)
	}
	for _, label := range out.Labels {
		l.now.Covered |= 1 << label
	}
	margin := l.now.Monitors.tick(r, out)
	if len(out.Failures) > 0 {
		margin = 0
	}
	if margin == 0 || !occupied {
		out.End = env.Terminated
	}
	l.report(margin, out)
	return nil
}

func (l *lane) report(margin float64, out *env.State) {
	r := &l.now.Road
	battery, distance := 100.0, l.starts.farthest
	out.Observation[0], out.Observation[1] = numeric.Truth(r.Station), float64(l.now.Controller.Busy)
	for i := range (len(out.Observation) - roadFields) / vehicleFields {
		v := &r.Vehicles[i]
		*(*[vehicleFields]float64)(out.Observation[roadFields+i*vehicleFields:]) = [...]float64{
			float64(v.Usage), float64(v.Leader + 1), numeric.Truth(v.Heating), float64(v.Energy) / percent, float64(v.Distance) / kilometre,
		}
		if r.follows(i) {
			battery, distance = min(battery, float64(v.Energy)/percent), min(distance, float64(v.Distance)/kilometre)
		}
	}
	rulesLeft, propertiesLeft := l.now.Covered.uncovered()
	*(*[5]float64)(out.Measurements) = [...]float64{margin, float64(rulesLeft), float64(propertiesLeft), battery, distance}
	r.offer(l.EventRate, out)
}

func (l *lane) Configure(configuration env.Configuration) error {
	l.mutants = bugsNamed(configuration.Mutants)
	return nil
}

func (l *lane) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, &l.now) }

func (l *lane) Restore(snapshot []byte) error {
	var now moment
	impossible := func(v vehicle) bool { return v.Usage > docked || v.Leader < nobody || v.Leader >= maxVehicles }
	if env.DecodeSnapshot(snapshot, &now) != nil || slices.ContainsFunc(now.Road.Vehicles[:], impossible) {
		return env.ErrBadSnapshot
	}
	l.now = now
	return nil
}
