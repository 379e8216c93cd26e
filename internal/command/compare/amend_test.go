package compare

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

type unwatched struct{}

func (unwatched) Progress(train.Tally, float64) {}
func (unwatched) Warn(string)                   {}

func flags(assignments ...string) (all []setup.Override) {
	for _, assignment := range assignments {
		key, value, _ := strings.Cut(assignment, "=")
		all = append(all, setup.Override{Flag: "--set", Key: key, Value: value})
	}
	return all
}

func TestResumingChangesTheBackEndOfWhatIsLeft(t *testing.T) {
	dir := t.TempDir()
	// It is planned for a GPU, as for a cluster, and one run has begun there.
	plan, err := Plan(t.Context(), "vacuum", flags("tester=random", "steps=20", "compare.seeds=2", "backend=libtorch", "device=cuda"), true)
	if err != nil {
		t.Fatal(err)
	}
	begun := plan.Tasks()[0]
	if err := cmp.Or(plan.Write(dir), folder.WriteBytes(filepath.Join(dir, begun.Dir, folder.ConfigFile), []byte(begun.Group.Config))); err != nil {
		t.Fatal(err)
	}
	if _, err := Resume(t.Context(), dir, flags("backend=cpu"), 1, unwatched{}); err != nil {
		t.Fatal(err)
	}
	for _, task := range plan.Tasks() {
		if summary, err := ReadTaskSummary(dir, task); err != nil || summary.Backend != "cpu" || summary.Steps != 20 {
			t.Errorf("%s: %+v, %v", task.Dir, summary, err)
		}
	}
}

func TestResumingKeepsComparedBackEndsApart(t *testing.T) {
	plan, err := Plan(t.Context(), "vacuum", flags("tester=random", "compare.grid.backend=[cpu, libtorch]"), true)
	if err != nil {
		t.Fatal(err)
	}
	if err := amend(plan, t.TempDir(), flags("backend=cpu")); !input.Is(err) {
		t.Errorf("got %v", err)
	}
}
