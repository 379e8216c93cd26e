package process_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// impatient is long enough for a sound reply on a busy machine.
const impatient = 700 * time.Millisecond

func conform(t *testing.T, config process.Config) {
	t.Helper()
	envtest.Conform(t, func(lanes int) (env.Game, error) { return process.Open(t.Context(), config, lanes) })
}

func TestConformance(t *testing.T) { conform(t, fake(t)) }

func TestBadSettingsAreBlamed(t *testing.T) {
	for _, test := range []struct {
		key, want string
		change    func(*process.Config)
	}{
		{"command", "name the program", func(c *process.Config) { c.Command = nil }},
		{"command", "name the program", func(c *process.Config) { c.Command = []string{""} }},
		{"command", `"no-such-simulator"`, func(c *process.Config) { c.Command = []string{"no-such-simulator"} }},
		{"command", `"./absent"`, func(c *process.Config) { c.Command = []string{"./absent"} }},
		{"command", "its own item", func(c *process.Config) { c.Command = []string{"python3 sim.py"} }},
		{"command", "write ./lane.go", func(c *process.Config) { c.Command, c.Dir = []string{"lane.go"}, "." }},
		{"dir", "no folder", func(c *process.Config) { c.Dir += "/absent" }},
		{"dir", "no folder", func(c *process.Config) { c.Dir = "lane.go" }},
		{"timeout", "above 0", func(c *process.Config) { c.Timeout = 0 }},
		{"restarts", "at least 0", func(c *process.Config) { c.Restarts = -1 }},
	} {
		config := fake(t)
		test.change(&config)
		_, err := process.Open(t.Context(), config, 1)
		if blamed, ok := errors.AsType[*setting.Error](err); !ok || blamed.Key != test.key {
			t.Errorf("got %v, want an error in %s", err, test.key)
		}
		wantLine(t, err, test.want)
	}
}

func TestRelativeProgramStartsAtDir(t *testing.T) {
	config := fake(t)
	config.Dir, config.Command[0] = filepath.Dir(config.Command[0]), "./"+filepath.Base(config.Command[0])
	must(t, open(t, config, 1).reset(lucky))
}

func TestAnErrorThatIsAlsoLoggedIsQuotedOnce(t *testing.T) {
	_, err := process.Open(t.Context(), fake(t, `hello=log KeyError: gap; say {"error":"KeyError: gap"}`), 1)
	if wantLine(t, err, "KeyError: gap"); strings.Count(err.Error(), "KeyError") != 1 {
		t.Errorf("got %v", err)
	}
}

func TestARefusedStartIsNoLoss(t *testing.T) {
	config := fake(t, `reset=say {"error":"inside the wall","bad_start":true}`)
	config.Restarts = 0
	game := open(t, config, 1)
	if err := game.reset(unlucky); !errors.Is(err, env.ErrBadStart) || !strings.Contains(err.Error(), "inside the wall") {
		t.Errorf("got %v", err)
	}
	if must(t, game.reset(lucky)); game.states[0].End != env.Running {
		t.Errorf("the next episode is %v", game.states[0].End)
	}
}

func TestLanesStartTogether(t *testing.T) {
	config := fake(t, "start=meet 3")
	config.StartTimeout = 10 * time.Second
	must(t, open(t, config, 3).reset(lucky))
}

func TestEveryStartMustDeclareTheSame(t *testing.T) {
	_, err := process.Open(t.Context(), fake(t, "start=first-differs"), 2)
	wantLine(t, err, "answered hello differently", `"version"`)

	config := fake(t, "start=first-differs")
	config.Timeout = impatient
	game := open(t, config, 1)
	must(t, game.reset(lucky))
	wantLine(t, game.reset(lucky), "answered hello differently", `"version"`)
}

func TestTroubleInTheFirstHello(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string][]string{
		"start=log no module named sim; exit": {"exit status 7", "hello", "no module named sim"},
		"start=first-exits":                   {"exit status 7"},
		"start=say usage: sim FILE; exit":     {`"usage: sim FILE" is not a JSON object`},
		"hello=log loading":                   {"did not answer hello within 700ms", "flush", "loading"},
		`hello=mumble {"protocol":1}`:         {"without a newline"},
		`hello=say {"error":"no licence"}`:    {`hello with the error "no licence"`},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			config := fake(t, rule)
			if strings.HasPrefix(rule, "hello=log") || strings.HasPrefix(rule, "hello=mumble") {
				config.StartTimeout = impatient
			}
			_, err := process.Open(t.Context(), config, 2)
			wantLine(t, err, want...)
		})
	}
}

func TestLostSystemIsRestartedUntilRestartsRunOut(t *testing.T) {
	t.Parallel()
	for deed, want := range map[string][]string{
		"log \x1b[31mout of fuel\x1b[0m\x1b]0;\u009b; exit": {"exit status 7", "before answering step", `"out of fuel`},
		"panic wheel came off":                              {"exit status 2", "panic: wheel came off"},
		"chatter; log last words; exit":                     {"exit status 7", "last words"},
		`mumble {"observation":[1,; exit`:                   {"exit status 7"},
		"log thinking":                                      {"did not answer step within 700ms", "thinking"},
		"shut":                                              {"closed its standard output"},
		`log why; say {"error":"bad\nluck\u001b[2J"}`:       {`the error "bad\nluck\x1b[2J"`, "why"},
	} {
		t.Run(want[0], func(t *testing.T) {
			t.Parallel()
			config := fake(t, "step="+deed)
			config.Restarts, config.Timeout = 1, impatient
			game := open(t, config, 1)
			state, err := game.firstStep(unlucky)
			if err != nil || state.End != env.Lost {
				t.Fatalf("got %v and a state that is %v, want a lost episode", err, state.End)
			}
			wantLine(t, state.Cause, want...)
			if state, err = game.firstStep(lucky); err != nil || state.End != env.Running {
				t.Fatalf("after a restart got %v and %+v", err, state)
			}
			_, err = game.firstStep(unlucky)
			wantLine(t, err, append(want, "no restarts are left (1 allowed)")...)
			wantLine(t, game.reset(lucky), "no restarts are left")
		})
	}
}

func TestSystemThatNeverReadsMissesItsDeadline(t *testing.T) {
	t.Parallel()
	config := fake(t, hello("")+"; hang")
	config.Timeout = impatient
	game := open(t, config, 1)
	game.starts[0].Values = map[string]float64{strings.Repeat("more than a pipe holds", 1<<16): 1}
	must(t, game.reset(unlucky))
	wantLine(t, game.states[0].Cause, "did not answer reset")
}

func TestRestartsAreSharedByLanes(t *testing.T) {
	config := fake(t, "reset=log-request; exit")
	config.Restarts = 4
	game := open(t, config, 3)
	game.starts = []env.Start{{Seed: 1}, {Seed: 2}, {Seed: 3}}
	must(t, game.Reset(game.all, game.starts, game.states))
	wantLine(t, game.Reset(game.all, game.starts, game.states), "no restarts are left", `"seed":2`)
}

func TestFailedRestartIsAnotherLoss(t *testing.T) {
	game := open(t, fake(t, "start=second-exits", "reset=exit"), 1)
	must(t, game.reset(unlucky))
	must(t, game.reset(lucky))
	wantLine(t, game.states[0].Cause, "before answering hello")
	must(t, game.reset(lucky))
	if game.states[0].End != env.Running {
		t.Errorf("the third start gave %+v", game.states[0])
	}
}

func TestCancelEndsCallsAndRestartsNothing(t *testing.T) {
	t.Parallel()
	cancelOnceBusy := func(config process.Config) context.Context {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			commit("await", filepath.Join(config.Dir, "busy"))
			cancel()
		}()
		return ctx
	}
	config := fake(t, "hello=touch busy")
	if _, err := process.Open(cancelOnceBusy(config), config, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("Open returned %v", err)
	}

	config = fake(t, "step=touch busy", "close=touch closed")
	opened, err := process.Open(cancelOnceBusy(config), config, 2)
	game := seat(t, opened, err)
	began := time.Now()
	if _, err := game.firstStep(unlucky); !errors.Is(err, context.Canceled) || time.Since(began) > config.Timeout/3 {
		t.Errorf("Step returned %v after %v", err, time.Since(began))
	}
	if err := game.reset(lucky); !errors.Is(err, context.Canceled) {
		t.Errorf("Reset returned %v", err)
	}
	must(t, game.Close())
	if !exists(filepath.Join(config.Dir, "closed")) {
		t.Error("the system was not sent close")
	}
}

func TestLogIsBoundedCurrentAndHarmless(t *testing.T) {
	game := open(t, fake(t, "step=chatter; log \x1b[1mbold\x1b[2J; log-request; say {"+view+"}"), 1)
	must(t, game.reset(unlucky))
	for id := 3; id < 13; id++ {
		must(t, game.step())
		want := fmt.Sprintf("chatter\nbold\\x1b[2J\n"+`{"op":"step","id":%d,"action":0}`+"\n", id)
		if log := game.Log(0); len(log) > 8<<10 || !strings.HasSuffix(log, want) {
			t.Fatalf("the log has %d bytes and ends %q", len(log), log[max(0, len(log)-80):])
		}
	}
}

func TestRestoreRevivesLaneAndKeepsItsHorizon(t *testing.T) {
	game := open(t, fake(t, "reset=exit"), 1)
	game.actions[0].Index = 1
	state, err := game.firstStep(lucky)
	must(t, err)
	snapshot, err := game.Snapshot(0)
	must(t, err)
	must(t, game.reset(unlucky))
	wantLine(t, game.Restore(0, []byte("junk")), "damaged")
	must(t, game.Restore(0, snapshot))
	for running := true; running; running = state.End == env.Running {
		must(t, game.step())
	}
	if state.End != env.Truncated || state.Observation[0] != 20 {
		t.Errorf("got %+v, want truncation at step 20", state)
	}
}

func TestTroubleWithSnapshotsIsAnError(t *testing.T) {
	for deed, want := range map[string]string{
		"say {}":                 `no "snapshot"`,
		`say {"snapshot":[NaN]}`: "as a string",
		"exit":                   "exit status 7",
	} {
		_, err := open(t, fake(t, "snapshot="+deed), 1).Snapshot(0)
		wantLine(t, err, want)
	}
}

func BenchmarkStep(b *testing.B) {
	for _, lanes := range []int{1, 4} {
		b.Run(fmt.Sprintf("lanes=%d", lanes), func(b *testing.B) {
			game := open(b, fake(b, hello("")), lanes)
			must(b, game.reset(lucky))
			b.ReportAllocs()
			for b.Loop() {
				must(b, game.step())
			}
		})
	}
}
