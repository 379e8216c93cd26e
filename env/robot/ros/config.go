// Package ros is the link to ROS 1 and ROS 2 through rosbridge. docs/ros.md is the reference.
package ros

import (
	"time"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/config"
)

// Config says where rosbridge is, and what its topics, services and goals mean in the game.
type Config struct {
	URL          string `yaml:"url" help:"rosbridge's address, as in ws://127.0.0.1:9090 or wss://robot:9090"`
	ROS          int    `yaml:"ros" min:"1" max:"2" help:"the version of ROS"`
	robot.Access `yaml:",inline"`
	TokenEnv     string `yaml:"token_env" help:"the environment variable that holds a bearer token"`
	Rosapi       string `yaml:"rosapi" help:"the node that tells topics' types and the robot's time; empty if there is none"`

	Period      time.Duration `yaml:"period" above:"0" help:"how long a step's commands act before the robot is read"`
	MaxAge      time.Duration `yaml:"max_age" above:"0" help:"the oldest that a message may be"`
	Timeout     time.Duration `yaml:"timeout" above:"0" help:"the longest wait for a connection, a service or a fresh message"`
	GoalTimeout time.Duration `yaml:"goal_timeout" above:"0" help:"the time after which a goal is cancelled"`

	Name         string            `yaml:"name" help:"the system's name in reports"`
	Horizon      int               `yaml:"horizon" min:"1" max:"10000000" help:"the most steps in an episode"`
	Sources      map[string]Source `yaml:"sources" help:"the topics and services to read, under names that fields start with"`
	Observation  []Value           `yaml:"observation" help:"what the policy sees, in its order"`
	Measurements []Value           `yaml:"measurements" help:"further values, in the policy's order"`
	Margin       string            `yaml:"margin" help:"the measurement that says how far the robot is from failing"`
	Failures     []Failure         `yaml:"failures" help:"the oracle"`
	Actions      []Action          `yaml:"actions" help:"the finite actions, in the policy's order"`
	Box          []Range           `yaml:"box" help:"the fields of a real-valued action"`
	Start        []Range           `yaml:"start" help:"starting conditions, for use in reset"`
	Step         []Command         `yaml:"step" help:"what carries out an action"`
	Reset        []Command         `yaml:"reset" help:"what begins an episode; without it a person resets"`
	Stop         []Command         `yaml:"stop" help:"what makes the robot safe, besides zero velocities and cancelled goals"`
}

// DefaultConfig returns the settings that do not depend on the robot.
func DefaultConfig() Config {
	return Config{
		ROS: 2, Rosapi: "/rosapi", Name: "ros", Horizon: 100,
		Period: 200 * time.Millisecond, MaxAge: time.Second, Timeout: 5 * time.Second, GoalTimeout: 2 * time.Minute,
	}
}

// Source is a topic to subscribe to, or a service to ask at every reading.
type Source struct {
	Topic    string       `yaml:"topic"`
	Type     string       `yaml:"type" help:"the topic's type"`
	OnChange bool         `yaml:"on_change" help:"the topic speaks only when something changes, so its last message stands"`
	Service  string       `yaml:"service"`
	ReadOnly bool         `yaml:"read_only" help:"vouches that the service moves nothing, since it is called without --arm too"`
	Message  config.Value `yaml:"message" help:"the service's request"`
}

// Field takes one number from a source's message.
type Field struct {
	Field  string   `yaml:"field" help:"the source and a path, as in scan.ranges[0:30]"`
	Reduce string   `yaml:"reduce" help:"min, max or mean of a list, or yaw of a quaternion"`
	IfNull *float64 `yaml:"if_null" help:"what stands for null; without it null is an error"`
	Scale  *float64 `yaml:"scale"`
	Offset float64  `yaml:"offset" help:"added after scaling"`
}

// Value is an observation field or a measurement.
type Value struct {
	Name string `yaml:"name"`
	Field
	Min *float64 `yaml:"min"`
	Max *float64 `yaml:"max"`
}

// Failure happens when a field meets all of its conditions or, with none, is not zero.
type Failure struct {
	Name string   `yaml:"name"`
	Risk *float64 `yaml:"risk" above:"0"`
	Field
	Below  *float64 `yaml:"below"`
	Above  *float64 `yaml:"above"`
	Equals *float64 `yaml:"equals"`
}

// Action is one finite action.
type Action struct {
	Name     string             `yaml:"name"`
	Features []float64          `yaml:"features"`
	Values   map[string]float64 `yaml:"values" help:"what each $name in the step stands for"`
	Step     []Command          `yaml:"step" help:"its own commands, in place of the shared ones"`
}

// Range is a named number with bounds.
type Range struct {
	Name string  `yaml:"name"`
	Min  float64 `yaml:"min"`
	Max  float64 `yaml:"max"`
}

// Command is exactly one of Publish, Call, Goal and Wait.
type Command struct {
	Publish string        `yaml:"publish" help:"a topic"`
	Call    string        `yaml:"call" help:"a service"`
	Goal    string        `yaml:"goal" help:"an action server"`
	Wait    time.Duration `yaml:"wait" min:"0" max:"3600"`
	Type    string        `yaml:"type" help:"the type of the topic or the action"`
	Message config.Value  `yaml:"message"`
}
