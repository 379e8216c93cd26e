// Package cars simulates the chasing cars of the ARCH-COMP falsification benchmarks.
//
// Five cars stand 10 apart on a line. The tester works the leader's throttle and brake, which
// drive it towards lower y. Each follower keeps its speed, chases or brakes, by its gap to the
// car in front. The positions are reported as signals, a hundred times a second. The system has
// no oracle of its own: requirements over those signals give it failures and a margin. Nothing
// is left to chance, so the seed plays no part.
package cars

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// version rises whenever the rules change.
const version = "1"

// Config says how long an episode is, and how often the tester acts.
type Config struct {
	Duration int `yaml:"duration" min:"1" max:"1000" help:"the seconds in an episode"`
	Segments int `yaml:"segments" min:"1" max:"100000" help:"the steps in an episode; throttle and brake are constant through each"`
}

// DefaultConfig is the benchmark's.
func DefaultConfig() Config { return Config{Duration: 100, Segments: 20} }

func (c *Config) ticks() int { return c.Duration * ticksPerSecond }

// The observation has the time, the leader's position and v, and then each follower's fields.
const leaderFields, followerFields = 3, 3

func (c *Config) spec() *env.Spec {
	spec := &env.Spec{
		Name: "cars", Version: version, Horizon: c.Segments, Snapshots: true, Signals: []string{"y1"},
		Observation: []env.Field{{Name: "time", Max: float64(c.Duration)}, env.Unbounded("position"), env.Unbounded("v1")},
		Actions:     env.Actions{Box: []env.Field{{Name: "throttle", Max: 1}, {Name: "brake", Max: 1}}, Rest: []float64{0, 0}},
	}
	for car := 2; car <= count; car++ {
		spec.Signals = append(spec.Signals, fmt.Sprint("y", car))
		spec.Observation = append(spec.Observation,
			env.Unbounded(fmt.Sprint("gap", car)), env.Unbounded(fmt.Sprint("v", car)), env.Field{Name: fmt.Sprint("mode", car), Max: float64(braking)})
		for _, name := range modeNames {
			spec.Labels = append(spec.Labels, fmt.Sprintf("car %d begins %s", car, name))
		}
	}
	return spec
}

// New returns the game.
func New(config Config, lanes int) (env.Game, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	if config.Segments > config.ticks() {
		return nil, setting.Errorf("segments", "is %d, but %d seconds have only %d ticks of %v s", config.Segments, config.Duration, config.ticks(), tick)
	}
	return env.Copies(config.spec(), lanes, func() env.Lane { return &lane{Config: &config} }), nil
}

type lane struct {
	*Config
	convoy convoy
}

func (l *lane) Reset(_ env.Start, out *env.State) error {
	l.convoy = newConvoy()
	l.sample(out)
	l.observe(out)
	return nil
}

func (l *lane) Step(action env.Action, out *env.State) error {
	c := &l.convoy
	c.Steps++
	var begun [count][len(modeNames)]bool
	for end := int32(int64(c.Steps) * int64(l.ticks()) / int64(l.Segments)); c.Ticks < end; {
		before := c.Modes
		c.advance(action.Vector[0], action.Vector[1])
		l.sample(out)
		for car := 1; c.Modes != before && car < count; car++ {
			begun[car][c.Modes[car]] = begun[car][c.Modes[car]] || c.Modes[car] != before[car]
		}
	}
	for follower, modes := range begun[1:] {
		for m, has := range modes {
			if has {
				out.Labels = append(out.Labels, follower*len(modes)+m)
			}
		}
	}
	if int(c.Steps) >= l.Segments {
		out.End = env.Terminated
	}
	l.observe(out)
	return nil
}

func (l *lane) sample(out *env.State) {
	y := &l.convoy.Y
	out.Signals = append(out.Signals, l.convoy.time(), y[0], y[1], y[2], y[3], y[4])
}

func (l *lane) observe(out *env.State) {
	c := &l.convoy
	out.Observation = append(out.Observation[:0], c.time(), c.Y[0], c.V[0])
	for car := 1; car < count; car++ {
		out.Observation = append(out.Observation, c.gap(car), c.V[car], float64(c.Modes[car]))
	}
}

func (l *lane) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, l.convoy) }

func (l *lane) Restore(data []byte) error {
	var saved convoy
	if env.DecodeSnapshot(data, &saved) != nil || slices.Max(saved.Modes[:]) > braking {
		return env.ErrBadSnapshot
	}
	l.convoy = saved
	return nil
}
