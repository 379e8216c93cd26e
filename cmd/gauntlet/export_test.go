package main

import (
	"archive/zip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExportWarnsWhenDistillingLosesFailures(t *testing.T) {
	archive, err := zip.OpenReader(filepath.Join("testdata", "stored", "0.1.0.zip"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := errors.Join(os.CopyFS(".", archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	for episodes, warns := range map[string]bool{"1": false, "20": true} {
		var said strings.Builder
		args := []string{"gauntlet", "export", "auto-smooth", "--out", episodes + ".onnx", "--observations", "2", "--episodes", episodes}
		if code := execute(t.Context(), args, io.Discard, &said); code != exitDone || strings.Contains(said.String(), "less often than its planner") != warns {
			t.Errorf("over %s episodes it exits with %d and says %q", episodes, code, &said)
		}
	}
}
