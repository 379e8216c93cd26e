package valetudo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/physical"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

type quiet struct{}

func (quiet) Progress(train.Tally, float64) {}
func (quiet) Warn(string)                   {}

func TestACaseIsExecutedOnlyWhenArmed(t *testing.T) {
	r, dir := newRig(t), t.TempDir()
	config, source := filepath.Join(dir, "robot.yaml"), filepath.Join(dir, "case.json")
	r.must(os.WriteFile(config, fmt.Appendf(nil, "system: {kind: valetudo, url: %q, origin: [1100, 1550], poll: 1ms}", r.config.URL), 0o666))
	r.must(os.WriteFile(source, []byte(`{"version": 1, "failure": "fall", "seed": 1, "actions": [47, 47],
		"start": {"robot_x": 2, "robot_y": 4, "stairs_west": 4, "stairs_south": 4, "stairs_east": 5, "stairs_north": 5}}`), 0o666))
	execute := func(armed bool) *physical.Executed {
		site, err := setup.LoadSite(config)
		r.must(err)
		executed, err := physical.Execute(t.Context(), site, physical.Execution{Source: source, Armed: armed, Out: filepath.Join(dir, "real")}, quiet{})
		r.must(err)
		return executed
	}
	if execute(false); r.sent() != "[]" {
		t.Fatalf("a dry run sent %s", r.sent())
	}
	if executed := execute(true); executed.Failures != 1 || !strings.HasPrefix(r.sent(), "[1200,1350 stop 1450,1350 stop 1450,1350 stop") {
		t.Errorf("%d failures after %s", executed.Failures, r.sent())
	}
}
