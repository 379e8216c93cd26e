//go:build unix

package main

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/suite"
)

var stopsEach = flag.Int("stops", budget(2, 6), "how often each command that writes is stopped")

// A claim tells whether what a command left in a folder would pass for its whole output.
type claim func(dir string) bool

func isSuite(dir string) bool {
	_, err := suite.Load(filepath.Join(dir, "out"))
	return err == nil
}

// An interrupted build keeps its cases, and marks those that it had not finished with.
func isShrunk(dir string) bool {
	record, _ := os.ReadFile(filepath.Join(dir, "out", "record", "build.json"))
	return isSuite(dir) && !strings.Contains(string(record), `"interrupted"`)
}

func isFinished(dir string) bool {
	summary, _ := os.ReadFile(filepath.Join(dir, "out", "summary.json"))
	return strings.Contains(string(summary), `"status": "finished"`)
}

func has(path string) claim {
	return func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, path))
		return err == nil
	}
}

// writers are the commands that write. They read what storeInputs makes.
var writers = []struct {
	command string
	whole   claim
}{
	{"train vacuum --set tester=qtable --steps 3000 --set checkpoint.every_steps=1000 --out out", isFinished},
	{"compare vacuum --testers qtable --seeds 1 --steps 500 --out out", isFinished},
	{"eval run --episodes 100 --out out", isFinished},
	{"execute case.json --on site.yaml --arm --episodes 5 --out out", isFinished},
	{"serve vacuum --out out <requests.jsonl", isFinished},
	{"estimate cell.yaml --out out", has("out/estimate.json")},
	{"estimate run --uniform --episodes 20 --set estimate.rounds=1 --set estimate.round_episodes=100", has("run/estimate.json")},
	{"fine-tune run --from run --updates 20 --out out", has("out/policy.safetensors")},
	{"export run --observations 20 --out out.onnx", has("out.onnx")},
	{"export run --observations 20 --out out.safetensors", has("out.safetensors")},
	{"report run", has("run/report.html")},
	{"suite build run --size 3 --out out", isShrunk},
	{"suite run run --out out", isSuite},
	{"suite run run --junit out.xml", has("out.xml")},
	{"suite run run --write-baseline out.json", has("out.json")},
	{"suite walks cell --size 10 --out out", isSuite},
	{"suite score walks --matrix out.csv", has("out.csv")},
	{"suite reduce walks --size 2 --out out", isSuite},
	{"suite reduce kills.csv --size 2 --out out", has("out/kept.csv")},
	{"suite evolve cell --set system.bugs=[] --steps 6 --size 2 --generations 2 --out out", isSuite},
	{"suite compress run --size 2 --out out", isSuite},
	{"suite transfer run --lab lab.yaml --size 2 --out out", isSuite},
	{"model conformance door.dot --out out", isSuite},
	{"model covering parameters.yaml --out out.csv", has("out.csv")},
	{"model configurations platoon-setup-1 --sample 3 --out out.yaml", has("out.yaml")},
	{"model criticality crossing --size 2 --out out", isSuite},
	{"model distance learn run --updates 5 --out out.safetensors", has("out.safetensors")},
	{"model influence logs.csv --updates 10 --out out.safetensors", has("out.safetensors")},
	{"model learn traces.txt --out out.dot", has("out.dot")},
	{"model plant-logs --steps 500 --out out.csv", has("out.csv")},
	{"model scenario courier --out out", isSuite},
}

func storeInputs(t *testing.T) string {
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(inputFiles)), dir); err != nil {
		t.Fatal(err)
	}
	episode := `{"op":"reset"}` + "\n" + strings.Repeat(`{"op":"step","action":0}`+"\n", 9)
	if err := os.WriteFile(filepath.Join(dir, "requests.jsonl"), []byte(strings.Repeat(episode, 100)), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{
		"train vacuum --set tester=dqn --set tester.hidden=[8] --steps 3000 --out run",
		"suite walks cell --set system.bugs=[] --size 4 --out walks",
		"suite score walks --matrix kills.csv",
		"model plant-logs --plants 4 --steps 100 --out logs.csv",
	} {
		mustFinish(t, start(t, dir, strings.Fields(command)...))
	}
	return dir
}

func TestAStoppedCommandLosesNothingAndClaimsNothing(t *testing.T) {
	t.Parallel()
	inputs := storeInputs(t)
	before := outcome(t, inputs)
	for _, writer := range writers {
		t.Run(writer.command, func(t *testing.T) {
			t.Parallel()
			args, dir, random := strings.Fields(writer.command), copyOf(t, inputs), env.NewRandom(1, writer.command)
			began := time.Now()
			mustFinish(t, start(t, dir, args...))
			took, want, written := time.Since(began), outcome(t, dir), entriesIn(dir)-entriesIn(inputs)

			for stop := range *stopsEach {
				dir, signal := copyOf(t, inputs), []syscall.Signal{syscall.SIGKILL, syscall.SIGINT}[stop%2]
				command := start(t, dir, args...)
				command.stopWhen(signal, moment(random, dir, took, written))
				if code := command.ProcessState.ExitCode(); code == exitBadInput {
					t.Fatalf("%v passed for bad input: %s", signal, &command.stderr)
				}
				got := outcome(t, dir)
				for path, data := range before {
					if got[path] != data && got[path] != want[path] {
						t.Errorf("%v changed %s", signal, path)
					}
				}
				if writer.whole(dir) || command.finished() {
					sameFiles(t, signal.String()+" left what passes for whole", got, want)
					continue
				}
				goOn(t, dir, args)
				sameFiles(t, "after "+signal.String()+" and another try", outcome(t, dir), want)
			}
		})
	}
}

// outcome is a folder's contents with each dataset as its count of rows, since an
// interruption ends a part early.
func outcome(t *testing.T, dir string) map[string]string {
	files, datasets := contents(t, dir), map[string]bool{}
	for file := range files {
		if filepath.Ext(file) == ".arrow" {
			datasets[filepath.Dir(file)] = true
			delete(files, file)
		}
	}
	for name := range datasets {
		rows := 0
		if err := dataset.Scan(filepath.Join(dir, filepath.Dir(name)), filepath.Base(name), func(p *dataset.Part) error { rows += p.Rows; return nil }); err != nil {
			t.Error(err)
		}
		files[name] = strconv.Itoa(rows)
	}
	for _, name := range []string{"run", "out"} {
		if page, err := os.ReadFile(filepath.Join(dir, name, "report.html")); err == nil && !strings.HasSuffix(strings.TrimSpace(string(page)), "</html>") {
			t.Errorf("the report of %s is cut short", name)
		}
	}
	return files
}

// moment draws when to stop a command. Since most write in their last instant, it is
// mostly when some number of new files are there.
func moment(random *env.Random, dir string, took time.Duration, written int) func() bool {
	if written == 0 || random.IntN(4) == 0 {
		return after(time.Duration(random.Float64() * float64(took)))
	}
	inputs, _ := os.ReadDir(dir)
	enough := 1 + random.IntN(written)
	return func() bool {
		entries, _ := os.ReadDir(dir)
		return len(entries)-len(inputs)+entriesIn(filepath.Join(dir, "out")) >= enough
	}
}

func after(wait time.Duration) func() bool {
	deadline := time.Now().Add(wait)
	return func() bool { return time.Now().After(deadline) }
}

// goOn does what a user would: the same command again, or else what its refusal advises.
func goOn(t *testing.T, dir string, args []string) {
	t.Helper()
	again := start(t, dir, args...)
	_ = again.Wait() // The exit code follows.
	switch resumable := args[0] == "train" || args[0] == "compare"; {
	case again.finished():
	case again.ProcessState.ExitCode() != exitBadInput || !has("out")(dir):
		t.Fatalf("another try: %v: %s", again.ProcessState, &again.stderr)
	case resumable || strings.Contains(again.stderr.String(), "--resume"):
		mustFinish(t, start(t, dir, args[0], "--resume", "out"))
	default:
		// A folder that holds anything is never overwritten.
		if err := os.RemoveAll(filepath.Join(dir, "out")); err != nil {
			t.Fatal(err)
		}
		mustFinish(t, start(t, dir, args...))
	}
}

// sitting is a command in a process of its own.
type sitting struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

// start takes a last argument of <FILE for standard input.
func start(t *testing.T, dir string, args ...string) *sitting {
	s := &sitting{Cmd: exec.CommandContext(t.Context(), "gauntlet", args...)}
	if file, redirected := strings.CutPrefix(args[len(args)-1], "<"); redirected {
		s.Args, s.Stdin = s.Args[:len(args)], strings.NewReader(textOf(t, filepath.Join(dir, file)))
	}
	s.Dir, s.Stdout, s.Stderr = dir, &s.stdout, &s.stderr
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	return s
}

// stopWhen waits for the command, and signals it if its time comes first.
func (s *sitting) stopWhen(signal os.Signal, due func() bool) {
	ended := make(chan error, 1)
	go func() { ended <- s.Wait() }()
	for len(ended) == 0 && !due() {
		time.Sleep(time.Millisecond / 2)
	}
	_ = s.Process.Signal(signal) // It may have ended.
	<-ended
}

func (s *sitting) finished() bool {
	code := s.ProcessState.ExitCode()
	return code == exitDone || code == exitSystemFailed
}

func mustFinish(t *testing.T, s *sitting) {
	t.Helper()
	if err := s.Wait(); !s.finished() {
		t.Fatalf("%q: %v: %s", s.Args, err, &s.stderr)
	}
}

func copyOf(t *testing.T, source string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// entriesIn counts the files and folders below dir.
func entriesIn(dir string) (count int) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(string, fs.DirEntry, error) error { count++; return nil })
	return count - 1
}

var recordsTime = regexp.MustCompile(`(^|/)(tensorboard/.*|summary\.json|report\.html|checkpoint/state|journal\.jsonl|ops\.log|\.[^/]*)$`)

var duration = regexp.MustCompile(`("\w*seconds": ?|time=")([-+.e\d]+|\{[^}]*\})`)

// contents reads every file of a folder but for hidden ones and what records time.
func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || recordsTime.MatchString(path) {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		if files[path] = string(data); slices.Contains([]string{".json", ".xml", ".yaml"}, filepath.Ext(path)) {
			files[path] = duration.ReplaceAllString(strings.ReplaceAll(files[path], dir, ""), "")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func sameFiles(t *testing.T, when string, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if got[path] != want[path] {
			t.Errorf("%s: %s has %d bytes, and differs from the %d of a command that was never stopped", when, path, len(got[path]), len(want[path]))
		}
	}
}
