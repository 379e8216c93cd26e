package mqtt

import (
	"cmp"
	"net"
	"strings"
	"time"
	"unicode"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const maxTopicBytes = 1000

var defaultPorts = map[string]string{"mqtt": "1883", "mqtts": "8883"}

// Config says where to find a robot.
type Config struct {
	Broker       string `yaml:"broker" help:"the broker, as mqtt://host:1883, or mqtts://host:8883 for TLS"`
	Topic        string `yaml:"topic" help:"the robot's topic; it listens on TOPIC/request and answers on TOPIC/reply"`
	robot.Access `yaml:",inline"`
	StartTimeout time.Duration `yaml:"start_timeout" above:"0" help:"the longest wait for the broker, and then for the robot to answer hello"`
}

// DefaultConfig returns every setting but the broker and the topic, which choose what will move.
func DefaultConfig() Config { return Config{StartTimeout: 10 * time.Second} }

// endpoint is a checked config.
type endpoint struct {
	robot.Endpoint
	address, requests, replies string
}

func (c Config) endpoint() (e endpoint, err error) {
	if err := setting.Check(c); err != nil {
		return e, err
	}
	if e.Endpoint, err = c.Endpoint("broker", c.Broker, "mqtt://host:1883"); err != nil {
		return e, err
	}
	if strings.Trim(e.URL.Path, "/") != "" {
		return e, setting.Errorf("broker", "takes no path; the robot is named by topic")
	}
	topic := strings.TrimRight(c.Topic, "/")
	if topic == "" || topic[0] == '$' || strings.ContainsAny(topic, "+#") || strings.ContainsFunc(topic, unicode.IsControl) || len(topic) > maxTopicBytes {
		return e, setting.Errorf("topic", "must name one robot, as in lab/rover: at most %d bytes, without +, # or a leading $", maxTopicBytes)
	}
	e.address = net.JoinHostPort(e.URL.Hostname(), cmp.Or(e.URL.Port(), defaultPorts[e.URL.Scheme]))
	e.requests, e.replies = topic+"/request", topic+"/reply"
	return e, nil
}
