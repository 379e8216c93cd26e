//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/dataset"
)

// roving is an armed run of a case of four steps on a rover.
type roving struct {
	*exec.Cmd
	t      *testing.T
	stderr strings.Builder
}

func newRoving(t *testing.T, flags, safety string, more ...string) *roving {
	site := writeConfig(t, fmt.Sprintf("{system: {kind: process, command: [rover, %s]}, safety: {%s}}", flags, safety))
	r := &roving{t: t, Cmd: exec.Command("gauntlet", append([]string{"execute", "case.json", "--on", site, "--arm", "--out", "real"}, more...)...)}
	r.Dir, r.Stderr = filepath.Dir(site), &r.stderr
	if err := os.WriteFile(r.path("case.json"), []byte(`{"version":1,"seed":1,"failure":"fall","actions":[[1],[1],[1],[1]]}`), 0o666); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *roving) path(name string) string { return filepath.Join(r.Dir, name) }

func (r *roving) ops() string {
	text, _ := os.ReadFile(r.path("ops.log"))
	return string(text)
}

func (r *roving) await(op string, times int) {
	for began := time.Now(); strings.Count(r.ops(), op) < times; time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			r.t.Fatalf("the rover got only %q", r.ops())
		}
	}
}

// kept checks that the summary and steps/ both have that many steps.
func (r *roving) kept(steps int) (summary run.Summary) {
	r.t.Helper()
	text, _ := os.ReadFile(r.path("real/summary.json"))
	rows := 0
	if err := json.Unmarshal(text, &summary); err != nil {
		r.t.Fatal(err, &r.stderr)
	}
	if err := dataset.Scan(r.path("real"), "steps", func(p *dataset.Part) error { rows += p.Rows; return nil }); err != nil || rows != steps || summary.Steps != int64(steps) {
		r.t.Errorf("%d rows and %d steps, want %d: %v", rows, summary.Steps, steps, err)
	}
	return summary
}

func TestTroubleEndsAnExecutionSafely(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		trouble, safety, cause string
		steps                  int
		stopped                bool
	}{
		{"null", "", `observation field "x" is null`, 2, true},
		{"busy", "timeout: 1s", "did not answer step within 1s", 2, true},
		{"freeze", "timeout: 1s, stop_timeout: 400ms", "did not answer step within 1s", 2, false},
		{"stray", "stop_timeout: 400ms", "motor is hot", 2, false},
		{"stuck", "heartbeat: clock", "readings are frozen", 2, true},
		{"exit", "", "exit status 7", 2, false},
		{"", "geofence: {x: [0, 2]}", "outside the geofence: x is 3", 3, true},
	} {
		t.Run(c.trouble, func(t *testing.T) {
			t.Parallel()
			r := newRoving(t, `"-trouble=`+c.trouble+`"`, c.safety, "--episodes", "3")
			_ = r.Run()
			summary := r.kept(c.steps)
			if r.ProcessState.ExitCode() != exitNoVerdict || !strings.Contains(summary.Error, c.cause) || summary.Failures != 0 || summary.Episodes != 1 {
				t.Errorf("%v, %+v", r.ProcessState, summary)
			}
			if summary.StopAcknowledged != c.stopped || strings.Contains(r.stderr.String(), "EMERGENCY STOP") == c.stopped {
				t.Errorf("acknowledged is %v: %s", summary.StopAcknowledged, &r.stderr)
			}
			if strings.Count(r.ops(), "step") != 3 || c.trouble != "exit" && !strings.HasSuffix(r.ops(), "stop []\nclose []\n") {
				t.Errorf("the rover got %q", r.ops())
			}
		})
	}
}

func TestSignalsStopARoverInTheMiddleOfAStep(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGTSTP} {
		r := newRoving(t, "-trouble=busy", "")
		if err := r.Start(); err != nil {
			t.Fatal(err)
		}
		r.await("step", 3)
		_, _ = r.Process.Signal(signal), r.Wait()
		if summary := r.kept(2); r.ProcessState.ExitCode() != exitNoVerdict || summary.Status != run.Interrupted || !summary.StopAcknowledged {
			t.Errorf("%v: %v, %+v", signal, r.ProcessState, summary)
		}
	}
}

func TestClosedOutputDoesNotEndAnExecutionAbruptly(t *testing.T) {
	r := newRoving(t, "-at=0", "reset: both")
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	r.Stdout, r.Stderr = writer, writer
	_ = r.Run()
	if summary := r.kept(0); !summary.StopAcknowledged || !strings.Contains(summary.Error, "nobody can be asked") {
		t.Errorf("%+v", summary)
	}
}

func TestReportRecoversAKilledExecution(t *testing.T) {
	t.Parallel()
	t.Run("zone", func(t *testing.T) { recoverKilled(t, 1, 1) })
	// Both episodes go too far, but only the one that ends in the zone has missed the goal.
	t.Run("requirements", func(t *testing.T) {
		recoverKilled(t, 4, 3, "--set", "requirements=[{name: far, formula: G x < 1.5}, {name: goal, formula: F x < -50}]")
	})
}

func recoverKilled(t *testing.T, failures, cases int, flags ...string) {
	r := newRoving(t, "-trouble=busy, -at=6", "zones: [{failure: drop, within: {x: [3, 4]}}]", append(flags, "--episodes", "3")...)
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	r.await("step", 6)
	resultOf[map[string]string](t, "report", r.path("real"))
	if r.kept(0).Status != run.Running {
		t.Error("a report disturbed a run that was going")
	}
	_, _ = r.Process.Kill(), r.Wait()
	r.await("input ended", 1)
	journal, _ := os.ReadFile(r.path("real/journal.jsonl"))
	if err := os.WriteFile(r.path("real/journal.jsonl"), append(journal, `{"kind":"rea`...), 0o666); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		resultOf[map[string]string](t, "report", r.path("real"))
		if s := r.kept(5); s.Status != run.Killed || int(s.Failures) != failures || s.Cases != cases || s.LostEpisodes != 1 || s.Error != "" || s.Latency.Total.Max == 0 {
			t.Errorf("%+v", s)
		}
	}
}
