// Package valetudo plays the vacuum game on a robot that runs Valetudo, through its REST
// API. Marks are go-to targets, and tiles are laid over the robot's own map.
// docs/valetudo.md is the reference.
package valetudo

import (
	"time"

	"github.com/gauntlet/gauntlet/env/robot"
)

// Config says where the robot is, and where on its map the room lies.
type Config struct {
	URL          string `yaml:"url" help:"the robot's address, such as http://192.168.1.30"`
	robot.Access `yaml:",inline"`

	Origin   []float64 `yaml:"origin" min:"0" max:"1e6" help:"[x, y] of the centre of tile 0,0 on the robot's map, in cm"`
	Tile     float64   `yaml:"tile" min:"10" max:"1000" help:"the side of a tile, in cm"`
	Rotation float64   `yaml:"rotation" min:"-360" max:"360" help:"degrees by which the room is turned anticlockwise about the origin, as Valetudo shows the map"`
	Flip     bool      `yaml:"flip" help:"mirror the room, so that north runs down the map before any rotation"`

	Poll       time.Duration `yaml:"poll" min:"0.001" max:"60" help:"the pause between readings of a driving robot"`
	StaleAfter time.Duration `yaml:"stale_after" above:"0" max:"600" help:"the longest that a request may take, or a driving robot's map stay the same"`
	Patience   time.Duration `yaml:"patience" above:"0" max:"3600" help:"how long a step waits for the robot to leave its tile"`
	Travel     time.Duration `yaml:"travel" above:"0" max:"3600" help:"how long the drive to a start may take, or the wait for a map after a person has set one up"`
	MinBattery float64       `yaml:"min_battery" min:"0" max:"100" help:"the robot is sent nowhere with less charge, in percent"`
}

// DefaultConfig lacks the address and the origin, which have no safe default.
func DefaultConfig() Config {
	return Config{
		Tile: 50, Poll: 500 * time.Millisecond, StaleAfter: 12 * time.Second,
		Patience: 30 * time.Second, Travel: 3 * time.Minute, MinBattery: 20,
	}
}
