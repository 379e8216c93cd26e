package ros

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/config"
)

const (
	stillTwist   = `{"angular":{"x":0,"y":0,"z":0},"linear":{"x":0,"y":0,"z":0}}`
	stillStamped = `/cmd_vel {"header":{},"twist":` + stillTwist + `}`
)

// example reads a shipped config, with changes to its system section.
func example(t testing.TB, version int, changes ...string) Config {
	t.Helper()
	document, err := config.Load(fmt.Sprintf("../../../configs/robots/ros%d.yaml", version))
	check(t, err)
	for _, change := range append([]string{"period=10ms"}, changes...) {
		check(t, document.Set("system."+change))
	}
	file := struct {
		System config.Choice `yaml:"system"`
		Safety robot.Safety  `yaml:"safety"`
	}{Safety: robot.DefaultSafety()}
	check(t, document.Decode(&file, config.Kinds{"system": {{Name: "ros", Defaults: func() any { return new(DefaultConfig()) }}}}))
	return *file.System.Options.(*Config)
}

func (b *bridge) open(changes ...string) (*Link, error) {
	if b.server.URL == "" {
		b.server.Start()
	}
	c := example(b.t, b.version, changes...)
	c.URL = "ws" + strings.TrimPrefix(b.server.URL, "http")
	l, err := Open(b.t.Context(), c)
	if err == nil {
		b.t.Cleanup(func() { check(b.t, l.Close()) })
	}
	return l, err
}

func connect(t *testing.T, version int, changes ...string) (*bridge, *Link, *robot.Reading) {
	t.Helper()
	b := newBridge(t, version)
	l, err := b.open(changes...)
	check(t, err)
	return b, l, robot.NewReading(l.Spec())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, want one with %q", err, words)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateEmpty()); diff != "" {
		t.Fatal(diff)
	}
}

var forward = env.Action{Vector: []float64{0.1, -0.5}}

const goalStep = "step=[{goal: /go, type: nav2_msgs/NavigateToPose, message: {x: $speed, y: $turn}}]"

// navigator is a robot of either version whose steps are goals.
func navigator(t *testing.T, version int, changes ...string) (*bridge, *Link, *robot.Reading, env.Action) {
	if version == 1 {
		b, l, out := connect(t, 1, changes...)
		return b, l, out, env.Action{}
	}
	b, l, out := connect(t, 2, append(changes, goalStep, "failures.1={name: gave_up, field: goal.aborted}", "failures.2={name: too_slow, field: goal.timed_out}")...)
	return b, l, out, forward
}

func bothVersions(t *testing.T, test func(t *testing.T, version int)) {
	t.Parallel()
	for version := 1; version <= 2; version++ {
		t.Run(fmt.Sprint("ROS", version), func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

func TestAnEpisodeOnROS2(t *testing.T) {
	b, l, out := connect(t, 2, "sources.battery={service: /charge, read_only: true}", "measurements.1={name: charge, field: battery.level, scale: 100}")
	check(t, l.Observe(t.Context(), out))
	equal(t, out.Observation, []float64{0.5, -0.25, math.Pi / 2, 1})
	equal(t, out.Measurements, []float64{0.75, 75})
	equal(t, b.sent(), []string{})

	check(t, l.Reset(t.Context(), env.Start{Values: map[string]float64{"start_x": -1}}, out, nil))
	b.set(func() { b.x = 0.7 })
	check(t, l.Step(t.Context(), forward, out, nil))
	equal(t, []any{out.Observation[0], out.End}, []any{0.7, env.Running})
	check(t, l.Stop(t.Context()))
	equal(t, b.sent(), []string{
		`/navigate_to_pose {"pose":{"header":{"frame_id":"odom"},"pose":{"orientation":{"w":1,"x":0,"y":0,"z":0},"position":{"x":-1}}}}`,
		`/cmd_vel {"header":{},"twist":{"angular":{"z":-0.5},"linear":{"x":0.1}}}`,
		stillStamped,
	})
	b.set(func() { b.beam = 0.2 })
	check(t, l.Step(t.Context(), forward, out, nil))
	equal(t, []any{out.Failures, out.End}, []any{[]env.Failure{{Kind: 0}}, env.Terminated})
	if err := l.Reset(t.Context(), env.Start{Values: map[string]float64{"start_x": 2}}, out, nil); !errors.Is(err, env.ErrBadStart) {
		t.Fatal(err)
	}
}

func TestAnEpisodeOnROS1(t *testing.T) {
	b, l, out := connect(t, 1)
	equal(t, []any{b.sent(), l.Traits().Resets}, []any{[]string{}, false})
	check(t, l.Step(t.Context(), env.Action{}, out, nil))
	// The bumper's latched message is from before the episode.
	equal(t, out.Failures, []env.Failure{})
	check(t, l.Stop(t.Context()))
	equal(t, b.sent(), []string{
		`/move_base/goal {"target_pose":{"header":{"frame_id":"odom"},"pose":{"orientation":{"w":1,"x":0,"y":0,"z":0},"position":{"x":1,"y":0}}}}`,
		"/cmd_vel " + stillTwist, "/cmd_vel {}",
	})
}

func TestABriefFailureCancelsTheGoal(t *testing.T) {
	b, l, out := connect(t, 1)
	b.set(func() { b.verdict = "" })
	check(t, l.Step(t.Context(), env.Action{}, out, func(*robot.Reading) error {
		if len(b.running()) > 0 {
			b.set(func() { b.emit("/bumper", object{"data": true}); b.emit("/bumper", object{"data": false}) })
		}
		return nil
	}))
	equal(t, []any{out.Failures, b.running()}, []any{[]env.Failure{{Kind: 0}}, []string{}})
}

func TestHowGoalsEnd(t *testing.T) {
	bothVersions(t, func(t *testing.T, version int) {
		b, l, out, action := navigator(t, version, "goal_timeout=150ms")
		for verdict, want := range map[string][]env.Failure{"succeeded": {}, "aborted": {{Kind: 1}}, "": {{Kind: 2}}} {
			b.set(func() { b.verdict = verdict })
			check(t, l.Observe(t.Context(), out))
			check(t, l.Step(t.Context(), action, out, nil))
			equal(t, []any{out.Failures, b.running()}, []any{want, []string{}})
		}
		check(t, l.Observe(t.Context(), out))
		b.set(func() { b.verdict = "cancelled" })
		wantError(t, l.Step(t.Context(), action, out, nil), "was cancelled")

		// A server that is not there is no slow robot.
		b.set(func() { b.verdict, b.deaf = "", math.MaxInt })
		ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
		defer cancel()
		if err := l.Step(ctx, action, out, nil); err == nil {
			t.Fatalf("the step ended with %v", out.Failures)
		}
	})
}

func TestStopCancelsAGoal(t *testing.T) {
	bothVersions(t, func(t *testing.T, version int) {
		b, l, out, action := navigator(t, version)
		b.set(func() { b.verdict, b.deaf = "", 2 })
		fence := errors.New("outside the fence")
		err := l.Step(t.Context(), action, out, func(*robot.Reading) error {
			if len(b.running()) > 0 {
				return fence
			}
			return nil
		})
		wantError(t, err, fence.Error())
		check(t, l.Stop(t.Context()))
		equal(t, b.running(), []string{})
	})
}

func TestStopIsNotStuckBehindACall(t *testing.T) {
	b, l, out := connect(t, 2, "stop=[{call: /brake}]",
		"step=[{call: /hang}, {publish: /cmd_vel, type: geometry_msgs/TwistStamped, message: {twist: {linear: {x: $speed, y: $turn}}}}]")
	stepped := make(chan error)
	go func() { stepped <- l.Step(t.Context(), forward, out, nil) }()
	for len(b.sent()) == 0 {
		time.Sleep(time.Millisecond)
	}
	check(t, l.Stop(t.Context()))
	wantError(t, <-stepped, "stopped")
	equal(t, slices.Sorted(slices.Values(b.sent())), []string{"/brake {}", stillStamped, "/hang {}"})
}

func TestStopWorksAfterAnInterruptionOrABadMessage(t *testing.T) {
	b, l, out := connect(t, 2)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, l.Step(ctx, forward, out, nil), "canceled")
	b.set(func() { write(b.conns[0], object{"op": 7}) })
	<-l.broken.Done()
	wantError(t, l.Step(t.Context(), forward, out, nil), "not a JSON message")
	check(t, l.Stop(t.Context()))
	equal(t, b.sent(), []string{stillStamped})
}

func TestALostBridge(t *testing.T) {
	b, l, out := connect(t, 2)
	b.set(func() { _ = b.subscribers["/odom"].CloseNow() })
	wantError(t, l.Step(t.Context(), forward, out, nil), "lost the connection")
	wantError(t, l.Stop(t.Context()), "lost the connection")
}

func TestOnlyNewMessagesAreFresh(t *testing.T) {
	t.Parallel()
	frozen := now()
	for want, stamp := range map[string]func(time.Duration) time.Duration{
		"may be latched":           func(time.Duration) time.Duration { return 0 },
		"stamps do not advance":    func(time.Duration) time.Duration { return frozen },
		"behind the robot's clock": func(now time.Duration) time.Duration { return now - time.Minute },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			b := newBridge(t, 2)
			b.set(func() { b.stamp = stamp })
			_, err := b.open("timeout=500ms")
			wantError(t, err, want)
			equal(t, b.sent(), []string{})
		})
	}
}

func TestTheGuardSeesAFrozenRobotAge(t *testing.T) {
	b, l, out := connect(t, 1)
	b.set(func() { b.verdict, b.stamp = "", func(time.Duration) time.Duration { return 0 } })
	wantError(t, l.Step(t.Context(), env.Action{}, out, func(interim *robot.Reading) error {
		if interim.Age > 50*time.Millisecond {
			return errors.New("stale")
		}
		return nil
	}), "stale")
}

func TestOpeningNamesWhatTheRobotLacks(t *testing.T) {
	for change, want := range map[string]string{
		"measurements.0.if_null=null":          "is null",
		"observation.0.field=odom.pose.x":      `has no field "x", only ["pose"]`,
		"sources.bumper.topic=/bumpr":          "the robot has no topic /bumpr",
		"sources.bumper.type=std_msgs/UInt8":   `has the type "std_msgs/Bool"`,
		"rosapi=/elsewhere":                    "start rosapi",
		"measurements.0.field=scan.ranges[90]": "outside a list of 90",
	} {
		_, err := newBridge(t, 1).open(change)
		wantError(t, err, want)
	}
}

func TestServices(t *testing.T) {
	b, l, out := connect(t, 1, `rosapi=""`, "reset=[{call: /place, message: {seed: $seed, name: 'text:7', list: [], on: true}}]")
	check(t, l.Reset(t.Context(), env.Start{Seed: 2147483647}, out, nil))
	equal(t, b.sent(), []string{`/place {"list":[],"name":"7","on":true,"seed":2147483647}`})
	for service, want := range map[string]string{"/jammed": "success:false", "/nope": "does not exist"} {
		_, l, out := connect(t, 1, "reset=[{call: "+service+"}]", "stop=[{call: "+service+"}]")
		wantError(t, l.Reset(t.Context(), env.Start{}, out, nil), want)
		wantError(t, l.Stop(t.Context()), want)
	}
}

func TestTLSAndCredentials(t *testing.T) {
	t.Setenv("ROS_SECRET", "sesame")
	for authorization, changes := range map[string][]string{
		"Bearer sesame":          {"token_env=ROS_SECRET"},
		"Basic YWxpOnNlc2FtZQ==": {"username=ali", "password_env=ROS_SECRET"},
	} {
		b := newBridge(t, 2)
		b.authorization, b.server.Config.ErrorLog = authorization, log.New(io.Discard, "", 0)
		b.server.StartTLS()
		ca := filepath.Join(t.TempDir(), "ca.pem")
		check(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: b.server.Certificate().Raw}), 0o600))
		_, err := b.open(changes...)
		wantError(t, err, "certificate")
		_, err = b.open("tls.ca=" + ca)
		wantError(t, err, "401")
		_, err = b.open(append(changes, "tls.ca="+ca)...)
		check(t, err)
	}
}

func TestAResetShowsItsWayAndStopsWhenTold(t *testing.T) {
	b, l, out := connect(t, 2)
	b.set(func() { b.verdict = "" })
	var first []string
	fence, looks := errors.New("outside the fence"), 0
	err := l.Reset(t.Context(), env.Start{}, out, func(interim *robot.Reading) error {
		if looks++; looks == 1 {
			first = b.sent()
		} else if len(b.running()) > 0 {
			b.set(func() { b.x = 3 })
		}
		if interim.Observation[0] > 2 {
			return fence
		}
		return nil
	})
	wantError(t, err, fence.Error())
	check(t, l.Stop(t.Context()))
	equal(t, [][]string{first, b.running()}, [][]string{{}, {}})
}
