//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

// mqttRig is a Python robot behind Mosquitto, with a listener on their topics.
type mqttRig struct {
	*testing.T
	broker      peertest.Broker
	rover, wire peertest.Client
	out         string
	args        []string
	// unanswered is 1 if a step got no usable reading, so that only the journal can hold it.
	unanswered int
}

func newMQTTRig(t *testing.T, trained, mishap, safety string) *mqttRig {
	t.Parallel()
	r := &mqttRig{T: t, broker: peertest.Mosquitto(t), out: filepath.Join(t.TempDir(), "real")}
	r.wire, r.rover = r.broker.Listen(t, "lab/#"), peertest.Rover(t, r.broker.URL, mishap, map[string]any{"command_timeout": 600})
	r.rover.Await("listening", 1)
	if mishap != "none" {
		r.unanswered = 1
	}
	site := writeConfig(t, fmt.Sprintf("system: {kind: mqtt, broker: %q, topic: lab/rover}\nsafety: {%s}\n", r.broker.URL, safety))
	r.args = []string{"execute", trained, "--on", site, "--out", r.out, "--json"}
	return r
}

func (r *mqttRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// start runs the armed command as a program of its own.
func (r *mqttRig) start(flags ...string) (*exec.Cmd, *strings.Builder) {
	command, stderr := exec.CommandContext(r.Context(), "gauntlet", append(append(r.args, "--arm"), flags...)...), new(strings.Builder)
	command.Stderr = stderr
	r.must(command.Start())
	return command, stderr
}

// wantLoss checks that a run ended without a verdict, and that it kept each step that the robot was sent.
func (r *mqttRig) wantLoss(command *exec.Cmd, stderr *strings.Builder, cause string, stopAcknowledged bool) {
	r.Helper()
	_ = command.Wait() // The exit code follows.
	r.Log(stderr)
	if code := command.ProcessState.ExitCode(); code != exitNoVerdict || !regexp.MustCompile(cause).MatchString(stderr.String()) {
		r.Errorf("exit code %d, want %d and the cause %q", code, exitNoVerdict, cause)
	}
	var summary run.Summary
	text, err := os.ReadFile(filepath.Join(r.out, "summary.json"))
	r.must(err)
	r.must(json.Unmarshal(text, &summary))
	sent := r.rover.Count("called step")
	if sent == 0 || summary.Failures != 0 || summary.LostEpisodes != 1 || summary.StopAcknowledged != stopAcknowledged {
		r.Errorf("after %d steps the summary is %s", sent, text)
	}
	if warned := strings.Contains(stderr.String(), "EMERGENCY STOP"); warned == stopAcknowledged {
		r.Errorf("warned of a moving robot: %v", warned)
	}
	journal, err := os.ReadFile(filepath.Join(r.out, "journal.jsonl"))
	r.must(err)
	rows := strings.Fields(string(peertest.RunPython(r, "testdata/read_run.py", r.out)))[0]
	if noted := strings.Count(string(journal), `"kind":"step"`); noted != sent || rows != fmt.Sprint(sent-r.unanswered) {
		r.Errorf("the robot took %d steps; the journal has %d and the dataset %s", sent, noted, rows)
	}
}

func TestExecuteOverMQTT(t *testing.T) {
	simulation, _ := json.Marshal(peertest.RoverCommand(t))
	trained := filepath.Join(t.TempDir(), "trained")
	summaryOf(t, "train", writeConfig(t, fmt.Sprintf("system: {kind: process, command: %s, lanes: 1}\ntester: {kind: ppo}\nsteps: 20\n", simulation)), "--out", trained)
	const replies, watchdog = "lab/rover/reply", "timeout: 3s"

	t.Run("unarmed", func(t *testing.T) {
		r := newMQTTRig(t, trained, "none", "")
		r.must(exec.Command("gauntlet", r.args...).Run())
		r.broker.Publish(t, "lab/end", "the end")
		r.wire.Await("the end", 1)
		if r.rover.Count("called") > 0 || r.wire.Count(`"op":"observe"`) != 1 || r.wire.Count(`"op":`) != 1+r.wire.Count(`"op":"hello"`) {
			t.Errorf("a dry run sent %s", r.wire.Output())
		}
	})
	t.Run("broker killed", func(t *testing.T) {
		r := newMQTTRig(t, trained, "hold", "")
		command, stderr := r.start()
		r.rover.Await("called step", 3)
		r.must(r.broker.Process.Kill())
		r.wantLoss(command, stderr, "connection to the broker .* was lost", false)
		r.rover.Await("called stop", 1)
	})
	t.Run("broker frozen", func(t *testing.T) {
		r := newMQTTRig(t, trained, "hold", watchdog+", stop_timeout: 200ms")
		command, stderr := r.start()
		r.rover.Await("called step", 3)
		r.must(r.broker.Process.Signal(syscall.SIGSTOP))
		r.wantLoss(command, stderr, "watchdog tripped", false)
		r.must(r.broker.Process.Signal(syscall.SIGCONT))
		r.rover.Await("called stop", 1)
	})
	t.Run("robot frozen", func(t *testing.T) {
		r := newMQTTRig(t, trained, "hold", watchdog+", stop_timeout: 200ms")
		command, stderr := r.start()
		r.rover.Await("called step", 3)
		r.must(r.rover.Process.Signal(syscall.SIGSTOP))
		r.wantLoss(command, stderr, "watchdog tripped.*did not answer step", false)
		r.must(r.rover.Process.Signal(syscall.SIGCONT))
		r.rover.Await("called stop", 1)
	})
	t.Run("duplicate", func(t *testing.T) {
		r := newMQTTRig(t, trained, "hold", watchdog)
		command, stderr := r.start()
		r.wire.Await(`"op":"step"`, 3)
		r.broker.Publish(t, "lab/rover/request", r.wire.Last(`"op":"step"`))
		r.broker.Publish(t, replies, r.wire.Last(`"observation":[2]`))
		r.wantLoss(command, stderr, "watchdog tripped.*ignored: a duplicate", true)
	})
	t.Run("retained", func(t *testing.T) {
		r := newMQTTRig(t, trained, "hold", watchdog)
		r.broker.Publish(t, replies, `{"id":1,"observation":[9],"failure":"fell"}`, "--retain")
		command, stderr := r.start()
		r.wire.Await(`"op":"step"`, 3)
		id := regexp.MustCompile(`"id":\d+`).FindString(r.wire.Last(`"op":"step"`))
		r.broker.Publish(t, replies, "{"+id+`,"observation":[9],"failure":"fell"}`, "--retain")
		r.wantLoss(command, stderr, "watchdog tripped.*ignored: a retained message", true)
	})
	t.Run("null", func(t *testing.T) {
		r := newMQTTRig(t, trained, "null", "")
		command, stderr := r.start()
		r.wantLoss(command, stderr, `field "x" is null`, true)
	})
	t.Run("out of bounds", func(t *testing.T) {
		r := newMQTTRig(t, trained, "none", "bounds: {push: [-1, 0.8]}")
		command, stderr := r.start("--tester", "random")
		r.wantLoss(command, stderr, "push.*0.8", true)
		if regexp.MustCompile(`"action":\[0\.[89]`).MatchString(r.wire.Output()) {
			t.Errorf("the action was sent: %s", r.wire.Output())
		}
	})
	t.Run("killed", func(t *testing.T) {
		r := newMQTTRig(t, trained, "hold", "")
		command, _ := r.start()
		r.rover.Await("called step", 3)
		r.must(command.Process.Kill())
		_ = command.Wait() // It was killed.
		r.rover.Await("called stop", 1)
	})
	t.Run("password", func(t *testing.T) {
		const password = "open-sesame"
		passwords := writeConfig(t, "tester:"+password+"\n")
		r := &mqttRig{T: t, out: filepath.Join(t.TempDir(), "real")}
		r.must(exec.Command(peertest.Program(t, "mosquitto_passwd"), "-U", passwords).Run())
		broker := peertest.Mosquitto(t, "password_file "+passwords)
		peertest.Rover(t, broker.URL, "none", map[string]any{"username": "tester", "password": password}).Await("listening", 1)
		site := writeConfig(t, fmt.Sprintf("system: {kind: mqtt, broker: %q, topic: lab/rover, username: tester, password_env: ROVER_PASSWORD}\n", broker.URL))
		t.Setenv("ROVER_PASSWORD", password)
		if summary := summaryOf(t, "execute", trained, "--on", site, "--out", r.out, "--arm", "--episodes", 2); summary.Steps != 10 || !summary.StopAcknowledged {
			t.Errorf("the summary is %+v", summary)
		}
		r.must(filepath.WalkDir(r.out, func(path string, _ fs.DirEntry, err error) error {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), password) {
				t.Errorf("%s holds the password", path)
			}
			return err
		}))
	})
}
