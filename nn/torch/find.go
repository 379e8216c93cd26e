package torch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const folderVariable = "GAUNTLET_LIBTORCH"

// installation is a folder with libtorch's shared libraries, and what led to it.
type installation struct{ folder, source string }

func (i installation) String() string { return fmt.Sprintf("%s (from %s)", i.folder, i.source) }

func (i installation) file(library string) string {
	return filepath.Join(i.folder, sharedName(library))
}

func sharedName(library string) string {
	switch runtime.GOOS {
	case "windows":
		return library + ".dll"
	case "darwin":
		return "lib" + library + ".dylib"
	}
	return "lib" + library + ".so"
}

// find looks nowhere else once the user has named a folder.
func find() (installation, error) {
	variables, pythons := []string{"VIRTUAL_ENV", "CONDA_PREFIX"}, []string{"python3", "python"}
	if os.Getenv(folderVariable) != "" {
		variables, pythons = []string{folderVariable}, nil
	}
	var searched []string
	for _, variable := range variables {
		root := os.Getenv(variable)
		if root == "" {
			searched = append(searched, variable+" (not set)")
			continue
		}
		if folder := libraryFolder(root); folder != "" {
			return installation{folder, variable}, nil
		}
		searched = append(searched, fmt.Sprintf("%s (%s, with its lib and site-packages folders)", variable, root))
	}
	for _, name := range pythons {
		python, err := exec.LookPath(name)
		if err != nil {
			searched = append(searched, name+" (not on PATH)")
			continue
		}
		if folder := libraryFolder(torchPackage(python)); folder != "" {
			return installation{folder, python}, nil
		}
		searched = append(searched, "the packages of "+python)
	}
	return installation{}, fmt.Errorf("found no %s; searched %s: install PyTorch 2.10 or newer, or set %s to its folder",
		sharedName("torch_cpu"), strings.Join(searched, ", "), folderVariable)
}

// libraryFolder finds libtorch under root, which may be the folder itself, an unpacked
// libtorch, the torch package, a site-packages folder or a whole environment.
func libraryFolder(root string) string {
	if root == "" {
		return ""
	}
	// What pip has put into a conda environment is what its Python imports, so it comes first.
	folders := []string{".", "Lib/site-packages/torch/lib"}
	entries, _ := os.ReadDir(filepath.Join(root, "lib"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "python") {
			folders = append(folders, "lib/"+entry.Name()+"/site-packages/torch/lib")
		}
	}
	// The last is where conda's libraries are on Windows, seen from its torch package.
	for _, folder := range append(folders, "torch/lib", "lib", "Library/bin", "../../../Library/bin") {
		path, err := filepath.Abs(filepath.Join(root, folder, sharedName("torch_cpu")))
		if err != nil {
			continue
		}
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		// uv can link each file into its cache, where the CUDA wheels are not neighbours.
		if _, err := os.Stat(cudaWheels(filepath.Dir(path))); err == nil && strings.HasSuffix(filepath.Dir(target), filepath.Join("torch", "lib")) {
			return filepath.Dir(path)
		}
		// conda's torch package links to the libraries, which find theirs from where they really are.
		return filepath.Dir(target)
	}
	return ""
}

// cudaWheels is where pip puts the nvidia-* packages, seen from torch/lib.
func cudaWheels(folder string) string { return filepath.Join(folder, "..", "..", "nvidia") }

// locateScript does not import torch, which takes seconds, and ignores the working folder.
const locateScript = `import sys
sys.path = [entry for entry in sys.path if entry]
import importlib.util, os
sys.stdout.buffer.write(os.fsencode(os.path.dirname(importlib.util.find_spec("torch").origin)))`

// torchPackage returns the folder that python would import torch from, or nothing.
func torchPackage(python string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	folder, err := exec.CommandContext(ctx, python, "-c", locateScript).Output()
	if err != nil {
		return ""
	}
	return string(folder)
}
