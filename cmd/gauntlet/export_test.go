package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

var exportEpisodes = flag.Int64("export-episodes", 12, "how many episodes an exported planner plays")

// piped asks another process for each action.
type piped struct {
	agent.Agent
	states  *json.Encoder
	actions *json.Decoder
	err     error
}

func (p *piped) Act(_ int, state *env.State, action *env.Action) {
	p.err = errors.Join(p.states.Encode(state), p.actions.Decode(&action.Index))
}

func (p *piped) Observe(*agent.Step) error { return p.err }

// This planner's model is so poor that it fails the system only by following its plans through.
func TestAnExportedSmoothPlannerFailsTheSystemInOnnxruntime(t *testing.T) {
	python, dir := peertest.Python(t), t.TempDir()
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	archive, err := zip.OpenReader(filepath.Join("testdata", "stored", "0.1.0.zip"))
	check(err)
	check(os.CopyFS(dir, archive), archive.Close())
	source, file := filepath.Join(dir, "auto-smooth"), filepath.Join(dir, "policy.onnx")
	if code := execute(t.Context(), []string{"gauntlet", "export", source, "--out", file, "--observations", "4"}, io.Discard, os.Stderr); code != exitDone {
		t.Fatalf("export exits with %d", code)
	}
	job, err := setup.Load(filepath.Join(source, "config.yaml"))
	check(err)
	game, err := catalog.Open(t.Context(), job.System.Choice, 1)
	check(err)

	peer := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "play_onnx.py"), file)
	peer.Stderr = os.Stderr
	states, inErr := peer.StdinPipe()
	actions, outErr := peer.StdoutPipe()
	check(inErr, outErr, peer.Start())
	player := &piped{Agent: agent.NewRandom(agent.Setup{Spec: game.Spec()}), states: json.NewEncoder(states), actions: json.NewDecoder(actions)}
	loop := train.NewLoop(game, player, train.Options{Seed: job.Seed, Purpose: env.Evaluation, Episodes: *exportEpisodes})
	check(loop.Run(t.Context()), states.Close(), peer.Wait(), game.Close())
	rate, low, high := loop.Tally().FailureRate()
	// This is what eval gives for the planner itself.
	const planners = 0.66
	if t.Logf("%.2f of the episodes failed (%.2f to %.2f)", rate, low, high); high < planners {
		t.Errorf("the planner fails %.2f", planners)
	}
}
