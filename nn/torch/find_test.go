package torch

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// plant makes an empty library in each folder, and returns their root.
func plant(t *testing.T, folders ...string) string {
	temporary, err := filepath.EvalSymlinks(t.TempDir())
	root := filepath.Join(temporary, "my [env]")
	for _, folder := range folders {
		if err == nil {
			err = os.MkdirAll(filepath.Join(root, folder), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(root, folder, sharedName("torch_cpu")), nil, 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func forgetEnvironments(t *testing.T) {
	for _, variable := range []string{folderVariable, "VIRTUAL_ENV", "CONDA_PREFIX", "PATH"} {
		t.Setenv(variable, "")
	}
}

func mustFind(t *testing.T, folder string) {
	t.Helper()
	if found, err := find(); err != nil || found.folder != folder {
		t.Errorf("got %v and error %v, want %s", found, err, folder)
	}
}

const pipFolder = "lib/python3.13/site-packages/torch/lib"

func TestFindsEveryLayout(t *testing.T) {
	forgetEnvironments(t)
	for _, folder := range []string{".", "lib", "torch/lib", pipFolder, "Lib/site-packages/torch/lib", "Library/bin"} {
		root := plant(t, folder)
		t.Setenv(folderVariable, root)
		mustFind(t, filepath.Join(root, folder))
	}
}

func TestLinkedLibrariesKeepTheirNeighbours(t *testing.T) {
	forgetEnvironments(t)
	for target, want := range map[string]string{"uv-cache/torch/lib": pipFolder, "conda/lib": "conda/lib"} {
		root := plant(t, target, pipFolder, pipFolder+"/../../nvidia")
		link := installation{folder: filepath.Join(root, pipFolder)}.file("torch_cpu")
		if err := cmp.Or(os.Remove(link), os.Symlink(filepath.Join(root, target, sharedName("torch_cpu")), link)); err != nil {
			t.Fatal(err)
		}
		t.Setenv(folderVariable, root)
		mustFind(t, filepath.Join(root, want))
	}
}

func TestOrderOfSearch(t *testing.T) {
	forgetEnvironments(t)
	for _, variable := range []string{"CONDA_PREFIX", "VIRTUAL_ENV", folderVariable} {
		root := plant(t, "lib", pipFolder)
		t.Setenv(variable, root)
		mustFind(t, filepath.Join(root, pipFolder))
	}
	empty := t.TempDir()
	t.Setenv(folderVariable, empty)
	if _, err := find(); err == nil || !strings.Contains(err.Error(), empty) {
		t.Errorf("with a named folder that is empty, got error %v", err)
	}
}

func TestAsksThePythonOnPath(t *testing.T) {
	bin := filepath.Dir(peertest.Python(t))
	forgetEnvironments(t)
	t.Setenv("PATH", bin)
	project := plant(t, "torch/lib")
	if err := os.WriteFile(filepath.Join(project, "torch", "__init__.py"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	mustFind(t, libraryFolder(filepath.Dir(bin)))
	t.Setenv("PYTHONPATH", project)
	mustFind(t, filepath.Join(project, "torch", "lib"))
}

func TestErrorListsWhatWasSearched(t *testing.T) {
	forgetEnvironments(t)
	conda := t.TempDir()
	t.Setenv("CONDA_PREFIX", conda)
	_, err := find()
	for _, want := range []string{"VIRTUAL_ENV (not set)", conda, "python3 (not on PATH)", folderVariable} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q in it", err, want)
		}
	}
}

func TestBrokenLibraryIsAnError(t *testing.T) {
	if _, err := (installation{folder: plant(t, ".")}).load(); err == nil {
		t.Error("an empty file was loaded")
	}
}
