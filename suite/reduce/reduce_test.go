package reduce

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/sheet"
	"github.com/gauntlet/gauntlet/suite/labels"
)

func TestTheMatrixIsThePlainDissimilarity(t *testing.T) {
	pool := walked(t, 0, 30, 101, 0)
	for b, row := range indexVectors(pool.Vectors).dissimilarities() {
		for a, cost := range row {
			if want := labels.Dissimilarity(pool.Vectors[a], pool.Vectors[b]); int(cost) != want {
				t.Fatalf("D(%d, %d) is %v, want %d", a, b, cost, want)
			}
		}
	}
}

func TestBudgetsHoldAndTheDefaultIsBest(t *testing.T) {
	pool := walked(t, 6, 60, 101, 2)
	for _, budget := range []Budget{{Size: 1}, {Size: 3}, {Steps: 20}, {Steps: 70}, {Size: 2, Steps: 20}} {
		best := reduced(t, pool, Options{Method: pool.Default(), Budget: budget})
		for _, method := range Methods {
			o := reduced(t, pool, Options{Method: method, Budget: budget})
			if room, places := budget.left(o.Cases.Kept, o.Steps.Kept); room < 0 || places < 0 || o.Cases.Kept == 0 || o.Mutants.Killed.Kept > best.Mutants.Killed.Kept {
				t.Errorf("%s with %+v: %v, %v, %v", method, budget, o.Cases, o.Steps, o.Mutants.Killed)
			}
		}
	}
	if all := reduced(t, pool, Options{Method: Kills}); all.Mutants.Killed.Ratio() != 1 || all.Steps.Ratio() > 0.2 {
		t.Errorf("without a budget: %v in %v", all.Mutants.Killed, all.Steps)
	}
}

func TestTheSearchUndoesGreedAndKeepsFailuresWhole(t *testing.T) {
	m := must(ParseMatrix([]byte("test,steps,a,b,c,d,e,f\ngreedy,4,1,1,0,1,1,0\nleft,4,1,1,2,0,0,0\nright,4,0,0,0,1,1,3\n"), sheet.ParseCSV, true))
	pool := &Pool{Names: m.Sequences, Steps: m.Steps, Matrix: m}
	if o := reduced(t, pool, Options{Method: Kills, Budget: Budget{Size: 2}}); o.Mutants.Killed.Kept != 6 || o.Steps.Kept != 5 {
		t.Errorf("%v in %v", o.Mutants.Killed, o.Steps)
	}
	pool.Failures = map[int]string{1: "crash"}
	if picks := must(pool.Choose(t.Context(), Options{Method: Kills, Budget: Budget{Size: 1}})).Picks; !slices.Equal(picks, []Pick{{Sequence: 1, Steps: 4}}) {
		t.Errorf("got %v", picks)
	}
}

// peerOn gives a script the matrix as d, and decodes what it prints.
func peerOn[T any](t *testing.T, d costs, script string) (answer T) {
	path := filepath.Join(t.TempDir(), "d.json")
	program := filepath.Join(filepath.Dir(path), "peer.py")
	for file, text := range map[string][]byte{path: must(json.Marshal(d)), program: []byte("import json, sys, numpy as np\nd = np.array(json.load(open(sys.argv[1])))\n" + script)} {
		if err := os.WriteFile(file, text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := json.Unmarshal(peertest.RunPython(t, program, path), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestAffinityAgreesWithScikitLearn(t *testing.T) {
	peertest.Python(t)
	for _, robots := range []int{0, 12} {
		d := indexVectors(walked(t, robots, 500, 1, 0).Vectors).dissimilarities()
		d.roughen(float32(d.median()), rand.New(rand.NewPCG(1, 1)))
		want := peerOn[[]int](t, d, `from sklearn.cluster import AffinityPropagation
fit = AffinityPropagation(affinity="precomputed", preference=-d.diagonal(), damping=0.9, max_iter=3000, convergence_iter=15, random_state=0).fit(-d)
print(fit.cluster_centers_indices_.tolist())`)
		if got := must(d.propagate(t.Context())); !got.Converged || len(want) < 10 || !slices.Equal(got.Representatives, want) {
			t.Errorf("%d robots: got %+v, want %v", robots, got, want)
		}
	}
}

func TestDS3ReachesTheOptimumOfItsLinearProgram(t *testing.T) {
	peertest.Python(t)
	d := indexVectors(walked(t, 0, 80, 101, 0).Vectors).dissimilarities()
	const weight = 20
	want := peerOn[float64](t, d, `from scipy import optimize, sparse
n = len(d)
one, eye = np.ones((n, 1)), sparse.eye(n)
print(optimize.linprog(np.r_[d.ravel(), np.full(n, 20)], A_ub=sparse.hstack([sparse.eye(n * n), -sparse.kron(one, eye)]), b_ub=np.zeros(n * n),
    A_eq=sparse.hstack([sparse.kron(eye, one.T), 0 * eye]), b_eq=one.ravel()).fun)`)
	s, got := newSelection(d, weight), 0.0
	if _, _, err := s.solve(t.Context()); err != nil {
		t.Fatal(err)
	}
	for b, target := range s.targets {
		got += weight * float64(s.ceiling[b])
		for _, p := range target.pairs {
			got += float64(d[b][p.representative] * min(p.sum, s.ceiling[p.representative]))
		}
	}
	if math.Abs(got-want) > want/1000 {
		t.Errorf("got %v, want %v", got, want)
	}
}
