package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/input"
)

func FuzzLedger(f *testing.F) {
	f.Add(`{"format_version":1,"dir":"/runs/a","options":{"time":"4h","at_once":2,"sbatch":["--qos=high"]},"arrays":[{"name":"gauntlet-a1","items":["runs/random/seed-1"]}]}`)
	f.Add(`{"dir":"a","arrays":[{"name":"../gauntlet-a"}]}`)
	file := filepath.Join(f.TempDir(), ledgerFile)
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		var l ledger
		if err := l.read(file); err != nil {
			if !input.Is(err) || strings.Contains(err.Error(), "\n") {
				t.Fatal(err)
			}
			return
		}
		for _, array := range l.Arrays {
			if log := array.Log("logs", 0); filepath.Dir(log) != "logs" || strings.Contains(array.Name, ",") {
				t.Errorf("the array %q has the log %s", array.Name, log)
			}
		}
	})
}
