package robot

import (
	"cmp"
	"time"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Safety is a config's safety section. No setting turns the guard off.
type Safety struct {
	Bounds      map[string][]float64 `yaml:"bounds" help:"narrower limits for real-valued actions, as in {speed: [-0.2, 0.2]}"`
	OutOfBounds string               `yaml:"out_of_bounds" oneof:"stop clamp" help:"whether an action outside them ends the run, or is moved to the nearest limit"`
	MaxChange   map[string]float64   `yaml:"max_change" above:"0" help:"the most that a real-valued action changes from one command to the next"`
	Forbid      []string             `yaml:"forbid" help:"named actions that are never sent"`
	MinInterval time.Duration        `yaml:"min_interval" min:"0" help:"the least time between commands"`

	Geofence Region   `yaml:"geofence" help:"where the system must stay, as in {x: [0, 4], y: [0, 3]}"`
	Targets  []string `yaml:"targets" help:"the geofence's fields that a named action's features give; actions that aim outside it are never sent"`
	Zones    []Zone   `yaml:"zones" help:"virtual stairwells: entering one is a failure and a stop"`

	Timeout      time.Duration `yaml:"timeout" min:"0" help:"the longest wait for a reading; 0 for the link's own, or 10s"`
	ResetTimeout time.Duration `yaml:"reset_timeout" min:"0" help:"the longest wait for a reset; 0 for timeout, but at least 60s"`
	StopTimeout  time.Duration `yaml:"stop_timeout" above:"0" help:"the longest wait for stop to be acknowledged"`
	MaxAge       time.Duration `yaml:"max_age" min:"0" help:"the oldest reading to act on; 0 for the link's own, or 2s, plus min_interval"`
	Heartbeat    string        `yaml:"heartbeat" help:"a field, such as a clock, that must change with every step"`
	Deadline     time.Duration `yaml:"deadline" above:"0" help:"a command that follows its reading later than this is counted as late"`

	Reset string `yaml:"reset" oneof:"auto link person both" help:"who begins an episode; auto is the link if it can, else a person"`
}

// Region bounds observation fields or measurements by name. Each has a lowest and a highest
// value, which is a number or the name of another field.
type Region map[string][]string

// Zone is a region that stands for a danger which is not really there.
type Zone struct {
	Failure       string  `yaml:"failure" help:"the name of the failure"`
	Risk          float64 `yaml:"risk" min:"0" help:"0 for the risk that the system declares for that name, or 10"`
	Within        Region  `yaml:"within" help:"as in {x: [1, 2], y: [stairs_south, stairs_north]}"`
	Pad           float64 `yaml:"pad" min:"0" help:"widens the zone on every side"`
	ResetMayCross bool    `yaml:"reset_may_cross" help:"let a reset drive through the zone; otherwise that stops the system and ends the run"`
}

// Who resets.
const (
	byLink   = "link"
	byPerson = "person"
	byEither = "auto"
)

// DefaultSafety has the watchdog and the system's own bounds, and knows no places.
func DefaultSafety() Safety {
	return Safety{OutOfBounds: "stop", StopTimeout: 2 * time.Second, Deadline: 50 * time.Millisecond, Reset: byEither}
}

// settle fills in what was left to the link.
func (s Safety) settle(traits Traits) (Safety, error) {
	if err := setting.Check(s); err != nil {
		return s, err
	}
	s.Timeout = cmp.Or(s.Timeout, traits.Timeout, 10*time.Second)
	s.ResetTimeout = cmp.Or(s.ResetTimeout, max(s.Timeout, time.Minute))
	s.MaxAge = cmp.Or(s.MaxAge, cmp.Or(traits.MaxAge, 2*time.Second)+s.MinInterval)
	switch {
	case s.MaxAge <= s.MinInterval:
		return s, setting.Errorf("max_age", "must be longer than min_interval, or readings would go stale while a command waits")
	case s.Reset == byEither && traits.Resets:
		s.Reset = byLink
	case s.Reset == byEither:
		s.Reset = byPerson
	case s.Reset != byPerson && !traits.Resets:
		return s, setting.Errorf("reset", "this link cannot reset the system; choose person")
	}
	return s, nil
}
