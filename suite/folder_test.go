package suite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/suite"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestASuiteOutlivesItsRun(t *testing.T) {
	run, dir := t.TempDir(), filepath.Join(t.TempDir(), "suite")
	put(t, filepath.Join(run, "summary.json"), "{}")
	put(t, filepath.Join(run, "learned", "1.bin"), "weights")
	put(t, filepath.Join(run, "failures", "._a.json"), "a hidden twin")
	for _, name := range []string{"b", "a"} {
		put(t, filepath.Join(run, "failures", name+".json"), `{"version":1,"seed":1,"failure":"fall","actions":[0],"system":{"controller":"../learned/1.bin"}}`)
	}
	entries, err := suite.Load(run)
	if err != nil {
		t.Fatal(err)
	}
	if err := suite.Write(dir, entries, suite.Record{Command: "build", Result: 7}); err != nil {
		t.Fatal(err)
	}
	if entries, err = suite.Load(dir); err != nil || len(entries) != 2 || entries[0].Name() != "a.json" {
		t.Fatalf("got %v, %v", entries, err)
	}
	if data, _ := os.ReadFile(filepath.Join(dir, entries[0].System["controller"].(string))); string(data) != "weights" {
		t.Errorf("the controller did not come along: %v", entries[0].System)
	}
	var result int
	if _, err := suite.ReadRecord(dir, "build", &result); err != nil || result != 7 {
		t.Errorf("the record gave %d, %v", result, err)
	}
}

func TestLoadRefusesWhatIsNoWholeSuite(t *testing.T) {
	empty, damaged, half := t.TempDir(), t.TempDir(), t.TempDir()
	put(t, filepath.Join(damaged, "a.json"), `{"version":`)
	twin := suite.Entry{Path: "a.json", Case: &cases.Case{Failure: "fall", Actions: []cases.Action{{}}}}
	if suite.Write(half, []suite.Entry{twin, twin}) == nil {
		t.Error("one case overwrote another")
	}
	for dir, want := range map[string]string{empty: "holds no case", damaged: "a.json:1", half: "not written to its end", empty + "x": "no such suite"} {
		if _, err := suite.Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
