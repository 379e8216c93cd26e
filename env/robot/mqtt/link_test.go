package mqtt_test

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/env/robot/mqtt"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

const requests, replies = "lab/rover/request", "lab/rover/reply"

func configFor(url string) mqtt.Config {
	config := mqtt.DefaultConfig()
	config.Broker, config.Topic, config.StartTimeout = url, "lab/rover", time.Minute
	return config
}

// rig is a link to a Python robot through Mosquitto, two steps into an episode.
type rig struct {
	*mqtt.Link
	t           *testing.T
	broker      peertest.Broker
	rover, wire peertest.Client
}

func newRig(t *testing.T, mishap string, keywords map[string]any) *rig {
	t.Parallel()
	r := &rig{t: t, broker: peertest.Mosquitto(t)}
	r.wire, r.rover = r.broker.Listen(t, "lab/#"), peertest.Rover(t, r.broker.URL, mishap, keywords)
	r.Link = open(t, configFor(r.broker.URL))
	must(t, r.Reset(t.Context(), env.Start{}, robot.NewReading(r.Spec()), nil))
	r.wantStep(1)
	r.wantStep(2)
	r.wire.Await(`"observation":[2]`, 1)
	return r
}

func open(t *testing.T, config mqtt.Config) *mqtt.Link {
	t.Helper()
	link, err := mqtt.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { must(t, link.Close()) })
	return link
}

func (r *rig) step(ctx context.Context) (*robot.Reading, error) {
	out := robot.NewReading(r.Spec())
	return out, r.Step(ctx, env.Action{Vector: []float64{0.5}}, out, nil)
}

func (r *rig) wantStep(x float64) {
	r.t.Helper()
	if out, err := r.step(r.t.Context()); err != nil || out.Observation[0] != x {
		r.t.Fatalf("read %v (%v), want %v", out.Observation, err, x)
	}
}

// hold begins the third step, and returns a function that waits for its error.
func (r *rig) hold() func() error {
	done := make(chan error, 1)
	go func() {
		_, err := r.step(r.t.Context())
		done <- err
	}()
	r.rover.Await("called step", 3)
	return func() error { return <-done }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is %v, want one line with %q", err, part)
	}
}

func TestRepeatedAndRetainedMessagesChangeNothing(t *testing.T) {
	r := newRig(t, "none", nil)
	r.broker.Publish(t, requests, r.wire.Last(`"op":"step"`))
	r.wire.Await(`"observation":[2]`, 2)
	r.broker.Publish(t, requests, `{"op":"step","id":1,"action":[1]}`, "--retain")
	r.broker.Publish(t, requests, `{"op":"step","action":[1]}`)
	r.broker.Publish(t, replies, `{"id":1,"observation":[99]}`, "--retain")
	r.broker.Publish(t, replies, `{"observation":[99]}`)
	r.wantStep(3)

	must(t, r.Stop(t.Context()))
	must(t, r.Close())
	r.Link = open(t, configFor(r.broker.URL))
	r.wantStep(4)
	if stops := r.rover.Count("called stop"); stops != 1 {
		t.Errorf("%d stops; a clean end must drop the will", stops)
	}
}

func TestStopOvertakesAStep(t *testing.T) {
	r := newRig(t, "hold", nil)
	result := r.hold()
	must(t, r.Stop(t.Context()))
	wantError(t, result(), "stopped before it had finished")
}

func TestWillStopsARobotThatWasLeftMoving(t *testing.T) {
	r := newRig(t, "hold", map[string]any{"command_timeout": 600})
	result := r.hold()
	must(t, r.Close())
	wantError(t, result(), "was lost")
	r.rover.Await("called stop", 1)
}

func TestRobotStopsWhenCommandsCease(t *testing.T) {
	r := newRig(t, "none", map[string]any{"command_timeout": 1})
	r.rover.Await("called stop", 1)
	_, err := r.step(t.Context())
	wantError(t, err, "command_timeout of 1 s")
	must(t, r.Observe(t.Context(), robot.NewReading(r.Spec())))
	r.wantStep(3)
}

func TestNothingIsSentAgainWhenTheBrokerReturns(t *testing.T) {
	r := newRig(t, "hold", nil)
	result := r.hold()
	must(t, r.broker.Process.Kill())
	wantError(t, result(), "was lost")
	r.rover.Await("called stop", 1)
	r.broker.Restart()
	r.rover.Await("listening", 2)
	_, err := r.step(t.Context())
	wantError(t, err, "was lost")

	r.Link = open(t, configFor(r.broker.URL))
	_, err = r.step(t.Context())
	wantError(t, err, "because it lost the broker")
	if steps := r.rover.Count("called step"); steps != 3 {
		t.Errorf("the robot took %d steps, want 3", steps)
	}
}

func TestNaNIsNamed(t *testing.T) {
	_, err := newRig(t, "nan", nil).step(t.Context())
	wantError(t, err, `field "x" is NaN`)
}

func TestTroubleEndsAStepAtOnce(t *testing.T) {
	for want, trouble := range map[string]func(*rig){
		"left the broker": func(r *rig) { must(r.t, r.rover.Process.Kill()) },
		"another client":  func(r *rig) { r.broker.Publish(r.t, replies, `{"id":-1,"observation":[2]}`) },
		"several robots": func(r *rig) {
			r.broker.Publish(r.t, replies, strings.Replace(r.wire.Last(`"observation":[2]`), "[2]", "[7]", 1))
		},
		"was stopped": func(r *rig) { r.broker.Publish(r.t, requests, `{"op":"stop"}`) },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, "hold", nil)
			result := r.hold()
			trouble(r)
			wantError(t, result(), want)
		})
	}
}

func TestInterruptedRobotStopsAndSaysSo(t *testing.T) {
	r := newRig(t, "hold", nil)
	result := r.hold()
	must(t, r.rover.Process.Signal(os.Interrupt))
	wantError(t, result(), "left the broker")
	r.rover.Await("called stop\ncalled close", 1)
}

func TestRequestsAreNotKeptForLater(t *testing.T) {
	r := newRig(t, "none", nil)
	session := []string{"--disable-clean-session", "--id", "absent"}
	must(t, r.broker.Listen(t, requests, session...).Process.Kill())
	r.wantStep(3)
	time.Sleep(2100 * time.Millisecond) // Mosquitto counts whole seconds.
	if back := r.broker.Listen(t, requests, session...); back.Count("step") > 0 {
		t.Errorf("a client that came back got %s", back.Output())
	}
}

func TestEndedContextSendsNothing(t *testing.T) {
	r := newRig(t, "none", nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.step(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	r.wantStep(3)
}

func TestRunsShareNoIDs(t *testing.T) {
	t.Parallel()
	broker := peertest.Mosquitto(t)
	config := configFor(broker.URL)
	config.StartTimeout = time.Second
	_, err := mqtt.Open(t.Context(), config)
	wantError(t, err, "no robot listens on "+requests)

	wire := broker.Listen(t, requests)
	for range 2 {
		_, err = mqtt.Open(t.Context(), config)
		wantError(t, err, "did not answer hello")
	}
	ids := map[string]bool{}
	for _, id := range regexp.MustCompile(`"id":\d+`).FindAllString(wire.Output(), -1) {
		ids[id] = true
	}
	if len(ids) != 2 {
		t.Errorf("two runs greeted with %v", ids)
	}
}

func BenchmarkObserve(b *testing.B) {
	broker := peertest.Mosquitto(b)
	peertest.Rover(b, broker.URL, "none", nil)
	link, err := mqtt.Open(b.Context(), configFor(broker.URL))
	if err != nil {
		b.Fatal(err)
	}
	defer link.Close()
	for out := robot.NewReading(link.Spec()); b.Loop(); out.Clear() {
		if err := link.Observe(b.Context(), out); err != nil {
			b.Fatal(err)
		}
	}
}
