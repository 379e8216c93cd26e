package gauntlet_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gauntlet/gauntlet/"

// layers runs from the bottom up. A package may import only those of lower layers,
// and those in its own folder's tree.
var layers = [][]string{
	{"internal/atomicfile", "internal/bitset", "internal/expression", "internal/numeric", "internal/parallel", "internal/peertest", "internal/protobuf", "internal/setting", "internal/shell", "internal/textfile", "internal/version", "checkpoints", "configs"},
	{"env", "nn", "internal/config", "internal/jsonfile", "internal/onnx", "internal/sheet", "internal/slurm", "internal/tensorboard", "model/automata", "model/dot", "stl"},
	{"model/dfa", "internal/input"},
	{"env/acceptor", "model/component", "env/conformance", "env/corridor", "env/protocol", "env/requirement", "model/covering", "model/mealy", "drawing"},
	{"env/robot"},
	{"env/*", "nn/*", "policy", "replay", "cases"},
	{"agent", "distance", "internal/controller", "internal/influence"},
	{"train", "suite/labels"},
	{"suite/mutation", "internal/serve"},
	{"suite", "suite/compress", "suite/evolve", "suite/shrink", "suite/reduce", "suite/transfer", "suite/criticality"},
	{"suite/gate"},
	{"internal/catalog", "internal/dataset", "internal/stats"},
	{"internal/comparison", "internal/estimate"},
	{"internal/report"},
	{"internal/folder"},
	{"internal/setup"},
	{"internal/command/run", "internal/command/distances"},
	{"internal/command/compare", "internal/command/physical", "internal/command/selftest", "internal/command/suites"},
	{"internal/command/cluster", "internal/command/models"},
	{"cmd/*", "bench/library"},
}

// concrete packages are named by the catalog alone.
var concrete = []string{"env/acas", "env/broadcast", "env/cartpole", "env/cell", "env/news", "env/grid", "env/platoon", "env/process", "env/robot/mqtt", "env/robot/ros", "env/robot/valetudo", "env/transducer", "env/scenario", "env/vacuum"}

func layerOf(pkg string) int {
	top, _, _ := strings.Cut(pkg, "/")
	for _, name := range []string{pkg, top + "/*"} {
		if layer := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, name) }); layer >= 0 {
			return layer
		}
	}
	return -1
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	importers := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], module)
		if layerOf(pkg) < 0 && !strings.Contains(pkg, "examples") {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, path := range words[1:] {
			imported, ours := strings.CutPrefix(path, module)
			parts := strings.Split(path, "/")
			library := strings.Join(parts[:min(3, len(parts))], "/")
			if strings.HasPrefix(path, "gonum.org/v1/gonum/graph") {
				library += "/graph" // a library of its own, in one module with the statistics
			}
			switch {
			case ours && slices.Contains(concrete, imported) && pkg != "internal/catalog":
				t.Errorf("%s names the system %s", pkg, imported)
			case ours && layerOf(imported) >= layerOf(pkg) && !strings.HasPrefix(imported, pkg+"/"):
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			case ours || !strings.Contains(parts[0], ".") || library == "golang.org/x/sys":
			case importers[library] != "" && importers[library] != pkg:
				t.Errorf("both %s and %s import %s", importers[library], pkg, library)
			default:
				importers[library] = pkg
			}
		}
	}
}
