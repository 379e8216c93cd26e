package suites

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func FuzzLab(f *testing.F) {
	f.Add("system: {width: 8, height: 7}\nfixed: {stairs: 3}")
	f.Add("fixed: {stairs: .nan}")
	f.Add("fixed:\n")
	path, spec := filepath.Join(f.TempDir(), "lab.yaml"), &env.Spec{Start: []env.StartField{{Name: "stairs", Min: 1, Max: 8}}}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		lab, err := loadLab(path, nil)
		if err == nil {
			err = lab.check(&setup.Job{}, spec)
		}
		if err != nil && strings.Contains(err.Error(), "\n") {
			t.Fatalf("the error is %q", err)
		}
		if within := err != nil || len(lab.Fixed) == 1 && lab.Fixed["stairs"] >= 1 && lab.Fixed["stairs"] <= 8; !within {
			t.Fatalf("%v was accepted", lab.Fixed)
		}
	})
}
