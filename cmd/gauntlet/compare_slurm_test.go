//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/internal/command/cluster"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

// startCompare uses a process of its own, since the jobs run the program that submits them.
func startCompare(t *testing.T, args ...string) *sitting {
	return start(t, "", append([]string{"compare", "--json"}, args...)...)
}

func (s *sitting) ends(t *testing.T, code int, says ...string) *sitting {
	t.Helper()
	if err := s.Wait(); s.ProcessState.ExitCode() != code {
		t.Fatalf("%q: %v: %s", s.Args, err, &s.stderr)
	}
	for _, text := range says {
		if !strings.Contains(s.stderr.String(), text) {
			t.Errorf("%q did not say %q, but: %s", s.Args, text, &s.stderr)
		}
	}
	return s
}

func printed[R any](t *testing.T, s *sitting) (result *R) {
	t.Helper()
	if err := json.Unmarshal([]byte(s.ends(t, exitDone).stdout.String()), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

// equalsLocal compares the figures, and each run's policy and cases, with those of a local comparison.
func (s *sitting) equalsLocal(t *testing.T, config string) {
	t.Helper()
	got := printed[comparison.Result](t, s)
	want := printed[comparison.Result](t, startCompare(t, config, "--out", t.TempDir()))
	if diff := cmp.Diff(want, got, butTimeAndPlace); diff != "" || want.Tables[0].Groups[0].Metric.Value == 0 {
		t.Errorf("the best found %v; %s", want.Tables[0].Groups[0].Metric, diff)
	}
	there := contents(t, got.Out)
	for path, data := range contents(t, want.Out) {
		if (strings.HasSuffix(path, ".safetensors") || strings.Contains(path, "/failures/")) && there[path] != data {
			t.Errorf("%s differs", path)
		}
	}
}

func slurmSays(t *testing.T, program string, args ...string) string {
	t.Helper()
	text, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v: %s", program, args, err, text)
	}
	return strings.TrimSpace(string(text))
}

func logsOf(dir string) string {
	var all []byte
	names, _ := fs.Glob(os.DirFS(dir), "slurm/*.log")
	for _, name := range names {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		all = append(all, text...)
	}
	return string(all)
}

func TestSlurm(t *testing.T) {
	peertest.Slurm(t, "MaxArraySize=3")
	t.Setenv("ROBOT_PASSWORD", "opensesame")
	t.Run("together", func(t *testing.T) {
		for name, test := range map[string]func(*testing.T){
			"odd paths": slurmTakesOddPaths, "detach": slurmDetachesAndCancels, "failure": slurmQuotesAFailedTask, "signals": slurmRequeues,
			"device": slurmLeavesTheDeviceToTheJobs, "warm start": slurmKeepsTheWarmStart,
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
		}
	})
	t.Run("pre-emption", slurmPreempts)
	t.Run("full queue", slurmWaitsForRoom)
}

func slurmTakesOddPaths(t *testing.T) {
	const odd = `it's "50%j" $HOME $(touch x); ` + "`touch y` #%a %%"
	config := writeConfig(t, "{system: vacuum, tester: qtable, steps: 3000, compare: {seeds: 2}}")
	dir := filepath.Join(t.TempDir(), odd)
	startCompare(t, config, "--slurm", "--out", dir, "--partition", odd).ends(t, exitBadInput, "nvalid partition")
	s := startCompare(t, config, "--slurm", "--out", dir, "--partition", "main", "--account", "lab", "--gpus", "1",
		"--cpus", "2", "--mem", "300M", "--time", "1h30m", "--sbatch=--comment="+odd)
	s.equalsLocal(t, config)
	var first, second string
	if _, err := fmt.Sscanf(s.stderr.String(), "Submitted 3 runs as job %s\nSubmitted 1 run as job %s\n", &first, &second); err != nil {
		t.Fatalf("%v: %s", err, &s.stderr)
	}
	got := slurmSays(t, "squeue", "-h", "-t", "all", "-j", strings.TrimSuffix(second, "."), "-o", "%P|%a|%b|%c|%m|%l|%k")
	if want := "main|lab|gres:gpu:1|2|300M|1:30:00|" + odd; got != want {
		t.Errorf("the job asked for %s, want %s", got, want)
	}
	if beside, _ := os.ReadDir(filepath.Dir(dir)); len(beside) != 1 || strings.Count(logsOf(dir), "finished after 3000 steps") != 4 {
		t.Errorf("the folder has %v beside it, and the logs %q", beside, logsOf(dir))
	}
}

func slurmDetachesAndCancels(t *testing.T) {
	config, dir := writeConfig(t, "{system: vacuum, tester: qtable, steps: 3000, compare: {seeds: 2}}"), t.TempDir()
	held := printed[cluster.Status](t, startCompare(t, config, "--slurm", "--out", dir, "--detach", "--jobs", "2", "--sbatch=--hold"))
	if held.Queued != 4 || len(held.Jobs) != 2 {
		t.Fatalf("%+v", held)
	}
	if job := slurmSays(t, "scontrol", "show", "job", held.Jobs[1]); !strings.Contains(job, "afterany:"+held.Jobs[0]) || !strings.Contains(job, "ArrayTaskThrottle=2") {
		t.Errorf("the cap does not hold across arrays: %s", job)
	}
	for _, flag := range []string{"--detach", "--status"} {
		if again := printed[cluster.Status](t, startCompare(t, "--resume", dir, flag)); !cmp.Equal(again.Jobs, held.Jobs) {
			t.Errorf("%s gave %+v after %+v", flag, again, held)
		}
	}
	startCompare(t, "--resume", dir, "--slurm=false").ends(t, exitBadInput, "still has runs in Slurm's queue")

	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	printed[cluster.Status](t, startCompare(t, "--resume", copied, "--cancel"))

	attached := startCompare(t, "--resume", dir)
	slurmSays(t, "scontrol", "release", held.Jobs[0])
	peertest.Await(t, "the first array", func() bool {
		return printed[cluster.Status](t, startCompare(t, "--resume", dir, "--status")).Done == 3
	})
	if left := printed[cluster.Status](t, startCompare(t, "--resume", dir, "--cancel")); left.Missing != 1 || len(left.Jobs) != 0 || left.Steps != 9000 {
		t.Errorf("%+v", left)
	}
	if attached.ends(t, exitNoVerdict, "1 of 4 runs did not finish"); strings.Contains(attached.stderr.String(), "Submitted") {
		t.Errorf("attaching said %s", &attached.stderr)
	}
	rest := startCompare(t, "--resume", dir, "--sbatch=")
	if rest.equalsLocal(t, config); strings.Count(rest.stderr.String(), "Submitted") != 1 || !strings.Contains(rest.stderr.String(), "Submitted 1 run ") {
		t.Errorf("resuming said %s", &rest.stderr)
	}
}

func slurmQuotesAFailedTask(t *testing.T) {
	mended, dir := filepath.Join(t.TempDir(), "mended"), t.TempDir()
	script := `if [ "$SLURM_ARRAY_TASK_ID" = 1 ] && [ ! -e "$0" ] || [ ${#ROBOT_PASSWORD} != 10 ]; then echo no licence here >&2; exit 9; fi; exec ladder`
	config := writeConfig(t, fmt.Sprintf("{system: {kind: process, command: [sh, -c, %q, %q]}, tester: random, steps: 300, compare: {seeds: 2}}", script, mended))
	startCompare(t, config, "--slurm", "--out", dir).ends(t, exitNoVerdict, "1 of 2 runs did not finish", "seed-2", "FAILED", "no licence here", "--resume")
	if err := os.WriteFile(mended, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	startCompare(t, "--resume", dir, "--slurm=false").equalsLocal(t, config)
	if files, _ := exec.Command("grep", "-rl", "opensesame", dir).Output(); len(files) > 0 {
		t.Errorf("the secret is in %s", files)
	}
}

func slurmLeavesTheDeviceToTheJobs(t *testing.T) {
	s := startCompare(t, "vacuum", "--testers", "random", "--seeds", "1", "--slurm", "--out", t.TempDir(), "--backend", "libtorch", "--device", "cuda:99")
	s.ends(t, exitNoVerdict, "Submitted 1 run", "ended as FAILED", "libtorch")
}

func slurmKeepsTheWarmStart(t *testing.T) {
	source, dir := t.TempDir(), t.TempDir()
	slurmSays(t, "gauntlet", "train", "vacuum", "--set", "tester=qtable", "--steps", "1000", "--seed", "7", "--out", source)
	config := writeConfig(t, fmt.Sprintf("{system: vacuum, tester: qtable, steps: 3000, warm_start: %q, compare: {seeds: 1}}", source))
	want := printed[comparison.Result](t, startCompare(t, config, "--out", t.TempDir()))
	startCompare(t, config, "--slurm", "--out", dir, "--partition", "nowhere").ends(t, exitBadInput, "nvalid partition")
	held := printed[cluster.Status](t, startCompare(t, config, "--slurm", "--out", dir, "--detach", "--sbatch=--hold"))
	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	slurmSays(t, "scontrol", "release", held.Jobs[0])
	if diff := cmp.Diff(want, printed[comparison.Result](t, startCompare(t, "--resume", dir)), butTimeAndPlace); diff != "" {
		t.Error(diff)
	}
}

// slowConfig has an outside system that, under Slurm, takes a while for each reply until hurry is called.
func slowConfig(t *testing.T) (config string, hurry func()) {
	gate := filepath.Join(t.TempDir(), "hurry")
	script := `[ -z "$SLURM_JOB_ID" ] && exec ladder; while read -r line; do [ -e "$0" ] || sleep 0.05; printf '%s\n' "$line"; done | ladder`
	config = writeConfig(t, fmt.Sprintf(`{system: {kind: process, command: [sh, -c, %q, %q]}, tester: {kind: dqn, hidden: [16]}, steps: 1200,
  checkpoint: {every_steps: 10}, compare: {seeds: 1}}`, script, gate))
	return config, func() {
		if err := os.WriteFile(gate, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// awaitProgress waits until a run has saved more than it had.
func awaitProgress(t *testing.T, dir string) {
	steps := func() int64 {
		var summary run.Summary
		text, _ := os.ReadFile(filepath.Join(dir, "summary.json"))
		_ = json.Unmarshal(text, &summary)
		return summary.Steps
	}
	before := steps()
	peertest.Await(t, "a checkpoint", func() bool { return steps() > before })
}

// restartNow spares a requeued task Slurm's delay.
func restartNow(t *testing.T, task string) {
	peertest.Await(t, "the requeue of "+task, func() bool {
		job := slurmSays(t, "scontrol", "show", "job", task)
		return strings.Contains(job, "Restarts=1") && !strings.Contains(job, "JobState=COMPLETING")
	})
	// The node would refuse a start within the second in which it ended the task.
	_ = exec.Command("scontrol", "update", "JobId="+task, "StartTime=now+3").Run()
}

func slurmRequeues(t *testing.T) {
	config, hurry := slowConfig(t)
	dir := t.TempDir()
	job := printed[cluster.Status](t, startCompare(t, config, "--slurm", "--out", dir, "--detach")).Jobs[0]
	attached := startCompare(t, "--resume", dir)
	awaitProgress(t, filepath.Join(dir, "runs/dqn/seed-1"))
	slurmSays(t, "scontrol", "requeue", job+"_0")
	awaitProgress(t, filepath.Join(dir, "runs/random/seed-1"))
	slurmSays(t, "scancel", "--batch", "--signal=USR1", job+"_1")
	restartNow(t, job+"_0")
	restartNow(t, job+"_1")

	awaitProgress(t, filepath.Join(dir, "runs/dqn/seed-1"))
	slurmSays(t, "scancel", "--batch", "--signal=KILL", job+"_0")
	hurry()
	attached.ends(t, exitNoVerdict, "1 of 2 runs did not finish", "ended as FAILED")
	startCompare(t, "--resume", dir).equalsLocal(t, config)
	if logs := logsOf(dir); strings.Count(logs, "going on from step") != 3 || strings.Count(logs, "asking to be requeued") != 1 {
		t.Errorf("the logs say %s", logs)
	}
}

// slurmPreempts uses a partition that cancels pre-empted jobs, so the waiting command must submit them again.
func slurmPreempts(t *testing.T) {
	config, hurry := slowConfig(t)
	dir := t.TempDir()
	attached := startCompare(t, config, "--slurm", "--out", dir, "--partition", "spot")
	awaitProgress(t, filepath.Join(dir, "runs/dqn/seed-1"))
	awaitProgress(t, filepath.Join(dir, "runs/random/seed-1"))
	slurmSays(t, "sbatch", "--partition=urgent", "--cpus-per-task=16", "--output=/dev/null", "--wrap=true")
	peertest.Await(t, "pre-emption", func() bool { return strings.Count(slurmSays(t, "squeue", "-h", "-r", "-t", "preempted"), "spot") == 2 })
	hurry()
	if attached.equalsLocal(t, config); strings.Count(logsOf(dir), "going on from step") != 2 {
		t.Errorf("the logs say %s", logsOf(dir))
	}
}

// slurmWaitsForRoom stands in for a limit on queued jobs, which real Slurm has only with a database.
func slurmWaitsForRoom(t *testing.T) {
	sbatch, err := exec.LookPath("sbatch")
	if err != nil {
		t.Fatal(err)
	}
	bin, dir := t.TempDir(), t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n[ -z \"$(squeue -h)\" ] && exec %s \"$@\"\necho QOSMaxSubmitJobPerUserLimit >&2; exit 1\n", sbatch)
	if err := os.WriteFile(filepath.Join(bin, "sbatch"), []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	s := startCompare(t, "vacuum", "--testers", "random", "--seeds", "2", "--steps", "100", "--slurm", "--out", dir, "--array-size", "1", "--sbatch=--begin=now+2")
	if s.ends(t, exitDone, "QOSMaxSubmitJobPerUserLimit; they will be submitted"); strings.Count(s.stderr.String(), "Submitted 1 run") != 2 {
		t.Errorf("it said %s", &s.stderr)
	}
}
