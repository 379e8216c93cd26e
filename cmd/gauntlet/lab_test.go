package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// guidePort is the broker's port in the guide and the lab's files.
const guidePort = "18830"

var guideBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// followLabGuide runs the commands of docs/lab.md in a copy of the checkout, on a free port.
func followLabGuide(t *testing.T) {
	python, port := peertest.Python(t), strconv.Itoa(peertest.FreePorts(t, 1)[0])
	t.Setenv("PATH", filepath.Dir(python)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("CONDA_PREFIX", filepath.Dir(filepath.Dir(python)))
	t.Chdir(t.TempDir())
	withPort := func(path string) string { return strings.ReplaceAll(textOf(t, path), guidePort, port) }
	for _, folder := range []string{"python/gauntlet", "python/examples/lab", "checkpoints"} {
		if err := os.CopyFS(folder, os.DirFS(filepath.Join(peertest.Root(), folder))); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"python/examples/lab/mosquitto.conf", "python/examples/lab/mqtt.yaml"} {
		if err := os.WriteFile(path, []byte(withPort(path)), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	_, guide, _ := strings.Cut(withPort(filepath.Join(peertest.Root(), "docs", "lab.md")), "\n## 1. ")
	guide, _, _ = strings.Cut(guide, "\n## Results")
	runGuideCommands(t, guide)
}

// runGuideCommands runs a guide's shell blocks. A command that ends in & runs until the test
// ends, and "# exits with N" states an exit code.
func runGuideCommands(t *testing.T, guide string) {
	for _, block := range guideBlock.FindAllStringSubmatch(guide, -1) {
		for line := range strings.Lines(block[1]) {
			line, remark, _ := strings.Cut(line, "#")
			if server, ok := strings.CutSuffix(strings.TrimSpace(line), "&"); ok {
				started := peertest.StartClient(t, "sh", "-c", "exec "+server)
				peertest.Await(t, server, func() bool { return started.Count(" running")+started.Count("listening on") > 0 })
				continue
			}
			want, got := "0", "0"
			if _, code, ok := strings.Cut(remark, "exits with "); ok {
				want = code[:1]
			}
			out, err := exec.CommandContext(t.Context(), "sh", "-c", line).CombinedOutput()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				got = strconv.Itoa(exit.ExitCode())
			} else if err != nil {
				t.Fatal(err)
			}
			if t.Logf("$ %s\n%s", strings.TrimSpace(line), out); got != want {
				t.Fatalf("exit code %s, want %s", got, want)
			}
		}
	}
}

func TestTheLabGuide(t *testing.T) {
	followLabGuide(t)
	type outcome struct{ Steps, Failures, Confirmed int }
	outcomeOf := func(name string) (o outcome) {
		if err := json.Unmarshal([]byte(textOf(t, "runs/"+name+"/summary.json")), &o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	if suite := outcomeOf("lab-suite"); suite.Confirmed < 8 {
		t.Errorf("the robot confirmed %d of 10 transferred cases", suite.Confirmed)
	}
	if policy, random := outcomeOf("lab-policy"), outcomeOf("lab-random"); policy.Steps != random.Steps || policy.Failures < 5*max(random.Failures, 1) {
		t.Errorf("the policy gave %+v, and random marks %+v", policy, random)
	}
	for name, want := range map[string]string{"tests": "robot_x", "lab-suite": "confirmed", "lab-policy": "stairs 6,3 to 7,7, from"} {
		if !strings.Contains(textOf(t, "runs/"+name+"/report.html"), want) {
			t.Errorf("the report of %s lacks %q", name, want)
		}
	}
}
