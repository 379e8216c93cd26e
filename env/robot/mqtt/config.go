package mqtt

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/url"
	"strconv"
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
	Broker       string        `yaml:"broker" help:"the broker, as mqtt://host:1883, or mqtts://host:8883 for TLS"`
	Topic        string        `yaml:"topic" help:"the robot's topic; it listens on TOPIC/request and answers on TOPIC/reply"`
	Username     string        `yaml:"username" help:"the user's name at the broker"`
	PasswordEnv  string        `yaml:"password_env" help:"the environment variable that holds the password"`
	TLS          robot.TLS     `yaml:"tls" help:"certificates, for mqtts://"`
	StartTimeout time.Duration `yaml:"start_timeout" above:"0" help:"the longest wait for the broker, and then for the robot to answer hello"`
}

// DefaultConfig returns every setting but the broker and the topic, which choose what will move.
func DefaultConfig() Config { return Config{StartTimeout: 10 * time.Second} }

// endpoint is a checked config.
type endpoint struct {
	address            string
	tls                *tls.Config
	username, password string
	requests, replies  string
}

func (c Config) endpoint() (e endpoint, err error) {
	if err := setting.Check(c); err != nil {
		return e, err
	}
	// The address is never quoted, since it may hold a password.
	if strings.Contains(c.Broker, "@") {
		return e, setting.Errorf("broker", "must hold no credentials; use username and password_env")
	}
	broker, err := url.Parse(c.Broker)
	if err != nil || defaultPorts[broker.Scheme] == "" || broker.Hostname() == "" || strings.Trim(broker.Path, "/")+broker.RawQuery+broker.Fragment != "" {
		return e, setting.Errorf("broker", "must look like mqtt://host:1883, or mqtts://host:8883 for TLS")
	}
	port := cmp.Or(broker.Port(), defaultPorts[broker.Scheme])
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return e, setting.Errorf("broker", "the port must be from 1 to 65535")
	}
	topic := strings.TrimRight(c.Topic, "/")
	if topic == "" || topic[0] == '$' || strings.ContainsAny(topic, "+#") || strings.ContainsFunc(topic, unicode.IsControl) || len(topic) > maxTopicBytes {
		return e, setting.Errorf("topic", "must name one robot, as in lab/rover: at most %d bytes, without +, # or a leading $", maxTopicBytes)
	}
	if c.PasswordEnv != "" && c.Username == "" {
		return e, setting.Errorf("password_env", "needs a username")
	}
	e = endpoint{address: net.JoinHostPort(broker.Hostname(), port), username: c.Username, requests: topic + "/request", replies: topic + "/reply"}
	if e.password, err = robot.Secret("password_env", c.PasswordEnv); err != nil {
		return e, err
	}
	e.tls, err = c.TLS.Config(broker.Scheme == "mqtts")
	return e, err
}
