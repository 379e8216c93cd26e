package peertest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Client is a program that stays connected to a broker until the test ends.
type Client struct {
	Process *os.Process
	t       testing.TB
	log     string
}

// StartClient runs a program until the test ends.
func StartClient(t testing.TB, program string, args ...string) Client {
	dir := t.TempDir()
	return Client{startDaemon(t, dir, program, args...), t, filepath.Join(dir, filepath.Base(program)+".log")}
}

// Output returns what the program has printed.
func (c Client) Output() string {
	text, _ := os.ReadFile(c.log)
	return string(text)
}

// Count returns how often the program has printed a text.
func (c Client) Count(text string) int { return strings.Count(c.Output(), text) }

// Await waits until the program has printed a text so many times.
func (c Client) Await(text string, times int) {
	c.t.Helper()
	Await(c.t, text, func() bool { return c.Count(text) >= times })
}

// Rover starts testdata/rover.py on the topic lab/rover, with keywords for serve_mqtt.
func Rover(t testing.TB, url, mishap string, keywords map[string]any) Client {
	t.Helper()
	options, err := json.Marshal(keywords)
	if keywords == nil || err != nil {
		options = []byte("{}")
	}
	command := append(RoverCommand(t), mishap, url, string(options))
	return StartClient(t, command[0], command[1:]...)
}

// RoverCommand runs the same robot on standard input and output.
func RoverCommand(t testing.TB) []string {
	t.Helper()
	return []string{"env", "PYTHONPATH=" + filepath.Join(Root(), "python"), Python(t), filepath.Join(Root(), "internal", "peertest", "testdata", "rover.py")}
}

// Listen prints each message of a topic, once it returns. The flags are mosquitto_sub's.
func (b Broker) Listen(t testing.TB, topic string, flags ...string) Client {
	t.Helper()
	listener := StartClient(t, Program(t, "mosquitto_sub"), append(flags, "-V", "5", "-L", b.URL+"/"+topic, "-t", "probe", "-q", "1")...)
	Await(t, "a subscription", func() bool {
		b.Publish(t, "probe", "probe")
		return listener.Count("probe") > 0
	})
	return listener
}

// Publish sends a message. The flags are mosquitto_pub's.
func (b Broker) Publish(t testing.TB, topic, message string, flags ...string) {
	t.Helper()
	if out, err := exec.Command(Program(t, "mosquitto_pub"), append(flags, "-L", b.URL+"/"+topic, "-q", "1", "-m", message)...).CombinedOutput(); err != nil {
		t.Fatalf("mosquitto_pub: %v: %s", err, out)
	}
}

// Last returns the last line printed that holds a text.
func (c Client) Last(text string) (last string) {
	for line := range strings.Lines(c.Output()) {
		if strings.Contains(line, text) {
			last = strings.TrimSpace(line)
		}
	}
	return last
}
