package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/dataset"
)

var store = flag.String("store", "", "add testdata/stored/NAME.zip, with what this build stores")

const storedSteps = 260

// storedRuns has each kind of checkpoint and policy.
var storedRuns = map[string]string{
	"auto-stepwise":  "{system: vacuum, tester: {kind: auto, model: {hidden: [4]}}}",
	"auto-smooth":    "{system: {kind: news, bugs: [F1]}, tester: {kind: auto, model: {hidden: [4]}}}",
	"auto-hunter":    "{system: vacuum, tester: {kind: auto, thrift_after: 100, model: {hidden: [4]}}}",
	"auto-falsifier": "{system: cars, requirements: [{name: near, formula: 'G[0,100] y5 - y4 <= 40'}], tester: {kind: auto, model: {hidden: [4]}}}",
	"starts":         "{system: vacuum, start: {choose: [robot_x, robot_y]}, randomize: {slip: 0.1}, tester: fuzzer}",
	"scenario":       "{system: {kind: scenario, model: courier, fault: hasty}, tester: random}",
	"random":         "{system: {kind: pills, bugs: [P2]}, tester: random}",
	"profile":        "{system: grid, tester: profile}",
	"fuzzer":         "{system: {kind: vacuum, obstacle: [4, 5]}, tester: fuzzer}",
	"qtable":         "{system: vacuum, tester: qtable}",
	"dqn":            "{system: vacuum, tester: {kind: dqn, hidden: [4], buffer: 500}}",
	"ppo":            "{system: vacuum, tester: {kind: ppo, hidden: [4]}}",
	"cem":            "{system: cell, tester: cem}",
	"mcts":           "{system: cell, tester: mcts}",
	"depth-first":    "{system: {kind: cell, bugs: [F6]}, tester: depth-first}",
	"boundary":       "{system: {kind: cell, bugs: [F6]}, tester: boundary}",
	"frontier":       "{system: platoon, tester: frontier}",
	"margins":        "{system: cars, requirements: [{name: near, formula: 'G y5 - y4 <= 40'}, {name: far, formula: 'G y2 - y1 <= 900'}], tester: fuzzer}",
	"dfp":            "{system: vacuum, tester: {kind: dfp, hidden: [4]}}",
}

// inputFiles are what the commands read that need more than a preset.
const inputFiles = `
-- case.json --
{"version": 1, "seed": 1, "failure": "fall", "actions": [[1], [1], [1], [1]]}
-- site.yaml --
{system: {kind: process, command: [rover]}, safety: {}}
-- cell.yaml --
{system: {kind: cell, bugs: [F6]}, estimate: {episodes: 50, rounds: 1, round_episodes: 100}}
-- lab.yaml --
{system: {width: 8, height: 7}, fixed: {stairs_west: 3, stairs_south: 2, stairs_east: 4, stairs_north: 4}}
-- phased.yaml --
{system: vacuum, tester: random, phases: [{}, {operation: 50}]}
-- door.dot --
digraph { __start0 -> shut; shut -> open [label="push/ok"]; open -> shut [label="push/bang"] }
-- parameters.yaml --
parameters: {os: [linux, mac], browser: [firefox, safari], cores: [1, 8]}
-- traces.txt --
accept open close
reject open
`

// storedByCommands are the other formats, from the files of inputFiles.
var storedByCommands = []string{
	"train vacuum --set tester=dqn --set tester.hidden=[4] --set tester.buffer=500 --steps 260 --out source",
	"train vacuum --set tester=dqn --set tester.hidden=[4] --set tester.buffer=500 --steps 260 --warm-start source --out warm",
	"train phased.yaml --steps 260 --out phased",
	"fine-tune source --from source --updates 2 --out tuned",
	"estimate cell.yaml --out estimated",
	"suite walks cell --set system.bugs=[] --size 2 --out walks",
	"suite score walks --matrix kills.arrow",
	"suite walks cell --size 3 --out failing",
	"suite run failing --write-baseline baseline.json",
	"suite evolve cell --set system.bugs=[] --steps 3 --size 2 --generations 1 --out evolved",
	"suite walks vacuum --size 2 --out roaming",
	"suite compress roaming --size 1 --out compressed",
	"model conformance door.dot --out conformance",
	"model criticality crossing --size 1 --out critical",
	"model learn traces.txt --out learned.dot",
	"model plant-logs --plants 2 --steps 50 --out logs.arrow",
	"model configurations platoon-setup-1 --sample 2 --out starts.yaml",
}

// openers are the commands that read a stored file, with what their JSON must hold.
var openers = []struct{ format, file, command, holds string }{
	{"comparison", "comparison/plan.json", "compare --resume comparison --seeds 3", `"censored": 3`},
	{"Slurm ledger", "queued/slurm/jobs.json", "compare --resume queued --status", `"missing": 2`},
	{"influence", "mock.safetensors", "train grid --set system.influence=mock.safetensors --steps 20", `"finished"`},
	{"distance", "distance.safetensors", "model distance score distance.safetensors --config vacuum --pairs 10", `"mean_absolute_error"`},
	{"suite", "built/record/build.json", "suite run built", `"verdict": "fail"`},
	{"labelled suite", "reduced/record/reduce.json", "suite score reduced", `"killed"`},
	{"conformance suite", "conformance/record", "suite run conformance", `"verdict": "pass"`},
	{"journal", "real/journal.jsonl", "report real", "report.html"},
	{"estimate", "estimated/estimate.json", "report estimated", "report.html"},
	{"baseline", "baseline.json", "suite run failing --baseline baseline.json", `"verdict": "pass"`},
	{"kill matrix", "kills.arrow", "suite reduce kills.arrow --out kept", `"walk-1.json"`},
	{"fine-tuned policy", "tuned/policy.safetensors", "eval tuned --episodes 1", `"episodes": 1`},
	{"automaton", "learned.dot", "model judge learned.dot traces.txt", `"agreed": 2`},
	{"plant logs", "logs.arrow", "model influence logs.arrow --updates 1 --out fitted.safetensors", "fitted"},
	{"starts", "starts.yaml", "train starts.yaml --set system=platoon --set tester=random --steps 20", `"finished"`},
}

// An archive is never made again: it stands for what users of its release have stored.
func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	folder, _ := filepath.Abs(filepath.Join("testdata", "stored"))
	if *store != "" {
		storeRuns(t, filepath.Join(folder, *store+".zip"))
	}
	archives, _ := filepath.Glob(filepath.Join(folder, "*.zip"))
	opened := map[string]int{}
	for _, path := range archives {
		archive, err := zip.OpenReader(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Chdir(t.TempDir())
		if err := errors.Join(os.CopyFS(".", archive), archive.Close()); err != nil {
			t.Fatal(err)
		}
		each := func(format, pattern string, open func(t *testing.T, file string)) {
			files, _ := filepath.Glob(filepath.FromSlash(pattern))
			opened[format] += len(files)
			for _, file := range files {
				t.Run(filepath.Base(path)+"/"+format+"/"+file, func(t *testing.T) { open(t, file) })
			}
		}
		each("case", "*/failures/*.json", openCase)
		each("dataset", "*/checkpoint", openDatasets)
		each("policy", "*/checkpoint", openPolicy)
		each("checkpoint", "*/checkpoint", openCheckpoint)
		each("suite record", "*/record", func(t *testing.T, record string) { resultOf[any](t, "report", filepath.Dir(record)) })
		for _, o := range openers {
			each(o.format, o.file, func(t *testing.T, _ string) {
				var stdout strings.Builder
				code := execute(t.Context(), strings.Fields("gauntlet --json "+o.command), &stdout, t.Output())
				if code > exitSystemFailed || !strings.Contains(stdout.String(), o.holds) {
					t.Errorf("exit code %d: %.500s", code, &stdout)
				}
			})
		}
		each("recovered execution", "real", func(t *testing.T, dir string) {
			if summary := storedSummary(t, dir); summary.Status != run.Killed || summary.Steps != 2 {
				t.Errorf("the journal gave %+v", summary)
			}
		})
	}
	for format, count := range opened {
		if count == 0 {
			t.Errorf("no archive has a %s", format)
		}
	}
	if len(archives) == 0 {
		t.Error("there are no archives")
	}
}

// The rover declares no such failure, so only the case's own formula can find it.
func TestAStoredCaseStillBringsItsRequirements(t *testing.T) {
	stored, _ := filepath.Abs(filepath.Join("testdata", "stored", "0.3.0-requirements.json"))
	t.Chdir(t.TempDir())
	site := writeConfig(t, "{system: {kind: process, command: [rover]}, safety: {}}")
	code := execute(t.Context(), []string{"gauntlet", "execute", stored, "--on", site, "--arm", "--out", "real"}, io.Discard, t.Output())
	if s := storedSummary(t, "real"); code != exitSystemFailed || s.Confirmed != 1 || s.Steps != 2 || s.Risk != 3 {
		t.Errorf("exit code %d, with %+v and %+v", code, s.Tally, s.Execution)
	}
}

func storedSummary(t *testing.T, dir string) (summary run.Summary) {
	if err := json.Unmarshal([]byte(textOf(t, filepath.Join(dir, "summary.json"))), &summary); err != nil {
		t.Fatal(err)
	}
	return summary
}

func openCase(t *testing.T, path string) {
	if code := execute(t.Context(), []string{"gauntlet", "replay", path}, io.Discard, t.Output()); code != exitSystemFailed {
		t.Errorf("replaying exits with %d", code)
	}
}

func openDatasets(t *testing.T, checkpoint string) {
	dir := filepath.Dir(checkpoint)
	s := storedSummary(t, dir)
	for name, want := range map[string]int64{"steps": s.Steps - s.Abandoned - s.Restored, "episodes": s.Episodes, "findings": s.Failures} {
		var rows int64
		if err := dataset.Scan(dir, name, func(p *dataset.Part) error { rows += int64(p.Rows); return nil }); err != nil || rows != want {
			t.Errorf("%s has %d rows, want %d: %v", name, rows, want, err)
		}
	}
	resultOf[any](t, "report", dir)
}

func openPolicy(t *testing.T, checkpoint string) {
	dir := filepath.Dir(checkpoint)
	if got, want := summaryOf(t, "eval", dir, "--episodes", 1).WeightsSHA256, storedSummary(t, dir).WeightsSHA256; got != want {
		t.Errorf("the weights are %s, and were %s", got, want)
	}
}

func openCheckpoint(t *testing.T, checkpoint string) {
	dir := filepath.Dir(checkpoint)
	before, steps := storedSummary(t, dir), int64(storedSteps)
	// The budget of a run with phases cannot grow.
	if len(before.Phases) == 0 {
		steps += 20
	}
	if s := summaryOf(t, "train", "--resume", dir, "--steps", steps); s.Steps != steps || s.Failures < before.Failures {
		t.Errorf("%+v resumed to %+v", before.Tally, s.Tally)
	}
}

func storeSuites(t *testing.T) {
	walks, script := filepath.Join(t.TempDir(), "walks"), filepath.Join(t.TempDir(), "case.json")
	resultOf[map[string]any](t, "suite", "build", "scenario", "--out", "built")
	resultOf[map[string]any](t, "suite", "walks", "cell", "--set", "system.bugs=[]", "--size", 5, "--out", walks)
	resultOf[map[string]any](t, "suite", "reduce", walks, "--size", 2, "--out", "reduced")
	resultOf[map[string]any](t, "model", "distance", "learn", "vacuum", "--steps", 500, "--updates", 5, "--out", "distance.safetensors")
	if err := os.WriteFile(script, []byte(`{"version":1,"seed":1,"failure":"fall","actions":[[1],[1]]}`), 0o666); err != nil {
		t.Fatal(err)
	}
	resultOf[map[string]any](t, "execute", script, "--on", writeConfig(t, "{system: {kind: process, command: [rover]}, safety: {}}"), "--arm", "--out", "real")
	// A killed run's summary still says that it is running.
	path := filepath.Join("real", "summary.json")
	summary, err := os.ReadFile(path)
	summary = regexp.MustCompile(`"status": "\w+"`).ReplaceAll(summary, []byte(`"status": "running"`))
	if err := errors.Join(err, os.WriteFile(path, summary, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func storeRuns(t *testing.T, path string) {
	t.Chdir(t.TempDir())
	logs := filepath.Join(t.TempDir(), "logs.arrow")
	resultOf[map[string]any](t, "model", "plant-logs", "--steps", 500, "--out", logs)
	resultOf[map[string]any](t, "model", "influence", logs, "--updates", 10, "--out", "mock.safetensors")
	for name, config := range storedRuns {
		summaryOf(t, "train", writeConfig(t, config), "--steps", storedSteps, "--out", name)
	}
	resultOf[map[string]any](t, "compare", "vacuum", "--testers", "random", "--seeds", 2, "--steps", storedSteps, "--out", "comparison")
	storeSuites(t)
	if err := txtar.Write(txtar.Parse([]byte(inputFiles)), "."); err != nil {
		t.Fatal(err)
	}
	for _, command := range storedByCommands {
		if code := execute(t.Context(), strings.Split("gauntlet "+command, " "), io.Discard, t.Output()); code != exitDone {
			t.Fatalf("%s: exit code %d", command, code)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(file)
	if err := errors.Join(archive.AddFS(os.DirFS(".")), archive.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
}
