package valetudo_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/env/robot/valetudo"
	"github.com/gauntlet/gauntlet/env/vacuum"
)

// rig has tile 0,0 at 1100,1550, so that the pillar is on 8,1. The stairwell is 4,4 to 5,5.
type rig struct {
	*mock
	config valetudo.Config
	site   vacuum.Site
	link   *valetudo.Link
	out    *robot.Reading
}

func newRig(t *testing.T) *rig {
	r := &rig{
		mock:   &mock{t: t, x: 1010, y: 1010, stride: 20, status: "docked", battery: 90},
		config: valetudo.DefaultConfig(), site: vacuum.Site{Config: vacuum.DefaultConfig(), Stairwell: []int{4, 4, 5, 5}},
	}
	server := httptest.NewServer(r.mock)
	t.Cleanup(server.Close)
	r.config.URL, r.config.Origin, r.config.Poll = server.URL, []float64{1100, 1550}, time.Millisecond
	return r
}

func (r *rig) open() error {
	referee, err := vacuum.NewReferee(r.site, "valetudo")
	if err == nil {
		r.out = robot.NewReading(referee.Spec())
		r.link, err = valetudo.Open(r.t.Context(), r.config, referee)
	}
	return err
}

func (r *rig) must(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) reset(x, y float64) error {
	return r.link.Reset(r.t.Context(), env.Start{Values: map[string]float64{"robot_x": x, "robot_y": y}}, r.out, nil)
}

// begin has the robot ready on tile 2,4, with nothing sent yet.
func (r *rig) begin() {
	r.change(func() { r.x, r.y = 1200, 1350 })
	r.must(r.open())
	r.must(r.reset(2, 4))
}

func (r *rig) step(x, y int, watch robot.Watch) error {
	return r.link.Step(r.t.Context(), env.Action{Index: 10*y + x}, r.out, watch)
}

func expect(t *testing.T, err error, want string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAnEpisodeGoesAsInSimulation(t *testing.T) {
	const east = 2
	for _, mark := range []int{47, 43} {
		r := newRig(t)
		r.site.Stairwell = nil
		game, _ := vacuum.New(r.site.Config, vacuum.Controller{Move: func([]float64) int { return east }}, 1)
		r.must(r.open())
		r.must(errors.Join(game.Spec().Fits(r.link.Spec()), r.link.Spec().Validate(), r.link.Observe(t.Context(), r.out)))
		if r.sent() != "[]" || r.out.Observation[0] != -2 || r.out.Observation[1] != 11 {
			t.Fatalf("looking sent %s and saw %v", r.sent(), r.out.Observation)
		}
		start := env.Start{Values: map[string]float64{"robot_x": 1, "robot_y": 4, "stairs_west": 4, "stairs_south": 4, "stairs_east": 5, "stairs_north": 5}}
		solo, steps := env.NewSolo(game, 0), 0
		want, _ := solo.Reset(start)
		r.must(r.link.Reset(t.Context(), start, r.out, nil))
		for ; ; steps++ {
			// The pillar is the one difference.
			want.Mask[18] = false
			if difference := env.Difference(game.Spec(), want, &r.out.State, 0); difference != "" || want.SystemAction != r.out.SystemAction {
				t.Fatalf("step %d: %s", steps, difference)
			}
			if want.End != env.Running {
				break
			}
			want, _ = solo.Step(env.Action{Index: mark})
			r.must(r.step(mark%10, mark/10, nil))
		}
		if fell := len(r.out.Failures) > 0; fell != (mark == 47) || r.sent() != "[1150,1350 stop"+strings.Repeat(fmt.Sprintf(" %d,1350 stop", 1100+mark%10*50), steps)+"]" {
			t.Errorf("mark %d: %v after %s", mark, r.out.Failures, r.sent())
		}
	}
}

func TestAResetIsStoppedAtAZone(t *testing.T) {
	r, safety := newRig(t), robot.DefaultSafety()
	r.begin()
	safety.Zones = []robot.Zone{{Failure: "fall", Within: robot.Region{"robot_x": {"stairs_west", "stairs_east"}, "robot_y": {"stairs_south", "stairs_north"}}}}
	guard, err := robot.NewGuard(t.Context(), r.link, safety)
	r.must(err)
	defer guard.Close()
	journal, err := robot.CreateJournal(filepath.Join(t.TempDir(), "journal"), guard, nil)
	r.must(err)
	guard.Arm(robot.Arming{Journal: journal})
	r.must(guard.Reset(env.Start{Values: map[string]float64{"robot_x": 8, "robot_y": 4}}, &r.out.State))
	if expect(t, guard.Trouble(), "the reset entered the zone"); r.sent() != "[1500,1350 stop]" || r.x > 1300 || r.out.End != env.Lost {
		t.Errorf("the robot is at %v after %s, and its episode is %v", r.x, r.sent(), r.out.End)
	}
}

func TestTheRoomTurnsAndFlips(t *testing.T) {
	for _, c := range []struct {
		rotation float64
		flip     bool
		want     string
	}{{0, false, "1400,1250"}, {90, false, "1250,1200"}, {0, true, "1400,1350"}, {-90, true, "1250,1400"}, {30, false, "1362,1207"}} {
		r := newRig(t)
		r.stride, r.config.Origin, r.config.Rotation, r.config.Flip = 500, []float64{1300, 1300}, c.rotation, c.flip
		r.must(r.open())
		if r.must(r.reset(2, 1)); r.sent() != "["+c.want+" stop]" || !slices.Equal(r.out.Observation, []float64{2, 1, 4, 4, 5, 5}) {
			t.Errorf("%+v: sent %s and saw %v", c, r.sent(), r.out.Observation)
		}
	}
}

func TestNothingIsSentOffTheFloor(t *testing.T) {
	r := newRig(t)
	r.begin()
	expect(t, r.step(8, 1, nil), "not on the floor")
	expect(t, r.step(4, 4, nil), "may not go on 4,4")
	expect(t, r.step(0, 10, nil), "no mark number 100")
	if err := r.reset(8, 1); !errors.Is(err, env.ErrBadStart) || r.sent() != "[]" {
		t.Errorf("got %v after %s", err, r.sent())
	}
	// With most of the room off the floor, drawn starts move onto it.
	r.stride, r.config.Origin = 900, []float64{1525, 1550}
	r.must(r.open())
	for seed := range int64(5) {
		if r.must(r.link.Reset(t.Context(), env.Start{Seed: seed}, r.out, nil)); r.out.Observation[0] > 1 || r.out.Mask[2] {
			t.Errorf("seed %d began at %v", seed, r.out.Observation)
		}
	}
}

func TestARobotThatCannotLeaveItsTileIsTruncated(t *testing.T) {
	r := newRig(t)
	r.stride, r.config.Patience, r.site.Horizon = 0, 5*time.Millisecond, 2
	r.begin()
	for _, want := range []env.End{env.Running, env.Truncated} {
		if r.must(r.step(7, 4, nil)); r.out.End != want || r.out.Observation[0] != 2 || r.out.SystemAction != -1 {
			t.Errorf("got %+v", r.out)
		}
	}
}

func TestACarriedRobotIsNotTakenToBeWhereItWas(t *testing.T) {
	r := newRig(t)
	r.frozen, r.config.Travel = true, 10*time.Millisecond
	r.must(r.open())
	r.must(r.link.Observe(t.Context(), r.out))
	expect(t, r.link.Observe(t.Context(), r.out), "stale")
	r.change(func() { r.frozen, r.x, r.y = false, 1200, 1350 })
	if r.must(r.link.Observe(t.Context(), r.out)); r.out.Observation[0] != 2 || r.out.Observation[1] != 4 {
		t.Errorf("saw %v", r.out.Observation)
	}
}

func answering(suffix, text string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, suffix) {
			fmt.Fprint(w, text)
		}
		return strings.HasSuffix(r.URL.Path, suffix)
	}
}

func TestTroubleWhileDrivingIsNoFinding(t *testing.T) {
	for want, trouble := range map[string]func(m *mock){
		"position is stale":    func(m *mock) { m.frozen = true },
		`error: "Wheel stuck"`: func(m *mock) { m.status = "error" },
		`status is "cleaning"`: func(m *mock) { m.status = "cleaning" },
		"left the room":        func(m *mock) { m.x = 1020 },
		"reports no status":    func(m *mock) { m.intercept = answering("attributes", "[]") },
		"cannot be read":       func(m *mock) { m.intercept = answering("map", "<html>") },
		"no map yet":           func(m *mock) { m.intercept = answering("map", `{"metaData":{"defaultMap":true}}`) },
		"keeps moving":         func(m *mock) { m.stride, m.x, m.intercept = 0, 1250, answering("BasicControlCapability", "OK") },
		"where the robot is": func(m *mock) {
			m.intercept = answering("map", `{"pixelSize":5,"entities":[{"type":"robot_position","points":[null,1350]}]}`)
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.config.StaleAfter = time.Second
			r.begin()
			expect(t, r.step(7, 4, func(*robot.Reading) error { r.change(func() { trouble(r.mock) }); return nil }), want)
			if err := r.link.Stop(t.Context()); err != nil || len(r.out.Failures) > 0 {
				t.Error(err, r.out.Failures)
			}
		})
	}
}

func TestARobotThatIsNotReadyIsSentNowhere(t *testing.T) {
	for want, trouble := range map[string]func(m *mock){
		"battery is at 9%": func(m *mock) { m.battery = 9 },
		"between steps":    func(m *mock) { m.y = 1100 },
		"Wheel stuck":      func(m *mock) { m.status = "error" },
	} {
		r := newRig(t)
		r.begin()
		r.change(func() { trouble(r.mock) })
		if expect(t, r.step(7, 4, nil), want); r.sent() != "[]" {
			t.Errorf("%s: sent %s", want, r.sent())
		}
	}
}

func TestATargetIsSentOnce(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"no answer":              func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		`status 500: "timed out`: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "timed out", 500) },
		"no redirect is followed": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		},
	} {
		r, puts := newRig(t), new(atomic.Int32)
		r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
			if request.Method == http.MethodPut {
				puts.Add(1)
				answer(w, request)
			}
			return request.Method == http.MethodPut
		}
		r.begin()
		if expect(t, r.step(7, 4, nil), want); puts.Load() != 1 {
			t.Errorf("%s: sent %d times", want, puts.Load())
		}
	}
}

func TestAStopIsNotOvertakenByATarget(t *testing.T) {
	r, stopped := newRig(t), make(chan error, 1)
	r.stride, r.intercept = 0, func(_ http.ResponseWriter, request *http.Request) bool {
		if strings.HasSuffix(request.URL.Path, "GoToLocationCapability") {
			go func() { stopped <- r.link.Stop(t.Context()) }()
			for r.sent() == "[]" {
				time.Sleep(time.Millisecond)
			}
		}
		return false
	}
	r.begin()
	refusal := errors.New("refused")
	err := r.step(7, 4, func(*robot.Reading) error { return refusal })
	if r.must(<-stopped); !errors.Is(err, refusal) || !strings.HasPrefix(r.sent(), "[stop") || !strings.HasSuffix(r.sent(), "stop]") {
		t.Errorf("got %v after %s", err, r.sent())
	}
}

func TestTLSAndCredentials(t *testing.T) {
	r := newRig(t)
	r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
		name, password, _ := request.BasicAuth()
		if name+":"+password != "lab:sesame" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return name+":"+password != "lab:sesame"
	}
	server := httptest.NewUnstartedServer(r.mock)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	r.config.URL = server.URL + "/"
	expect(t, r.open(), "certificate")
	r.config.TLS.CA = filepath.Join(t.TempDir(), "ca.pem")
	r.must(os.WriteFile(r.config.TLS.CA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666))
	expect(t, r.open(), "wants a username and password")
	r.config.Username, r.config.PasswordEnv = "lab", "ROBOT_PASSWORD"
	t.Setenv("ROBOT_PASSWORD", "sesame")
	r.must(r.open())
	r.must(r.link.Stop(t.Context()))
}

func TestBadConfigs(t *testing.T) {
	for want, spoil := range map[string]func(r *rig){
		"lacks Valetudo's GoToLocation": func(r *rig) { r.intercept = answering("capabilities", `["BasicControlCapability"]`) },
		"is not Valetudo's":             func(r *rig) { r.intercept = answering("capabilities", "<html>") },
		"url: needs":                    func(r *rig) { r.config.URL = strings.TrimPrefix(r.config.URL, "http://") },
		"must hold no credentials":      func(r *rig) { r.config.URL = strings.Replace(r.config.URL, "//", "//lab:sesame@", 1) },
		"origin: needs two":             func(r *rig) { r.config.Origin = nil },
		"itself is at [1010, 1010]":     func(r *rig) { r.config.Origin = []float64{0, 0} },
		"stairwell: must run":           func(r *rig) { r.site.Stairwell = []int{5, 5, 4, 9} },
		"stairwell: needs four":         func(r *rig) { r.site.Stairwell = []int{5, 5} },
	} {
		r := newRig(t)
		spoil(r)
		expect(t, r.open(), want)
	}
}
