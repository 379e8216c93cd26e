package mealy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/model/dot"
)

func parse(edges string) (*Machine, error) {
	graph, err := dot.Parse("m.dot", []byte("digraph { __start0 -> s0\n"+edges+"}"))
	if err != nil {
		return nil, err
	}
	return FromGraph(graph)
}

// randomMachine has two inputs and two outputs, and leaves out the given share of transitions.
func randomMachine(t *testing.T, random *rand.Rand, states int, missing float64) *Machine {
	var edges strings.Builder
	for i := range 2 * states {
		if i < 2 || random.Float64() >= missing {
			fmt.Fprintf(&edges, "s%d -> s%d [label=\"i%d/%d\"]\n", i/2, random.IntN(states), i%2, random.IntN(4)/3)
		}
	}
	m, err := parse(edges.String())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func derive(t *testing.T, m *Machine, method Method, extra int) ([]Word, *Result) {
	tests, result, err := m.Derive(t.Context(), method, extra)
	if err != nil {
		t.Fatal(err)
	}
	return tests, result
}

func clone(m *Machine, states int) *Machine {
	other := &Machine{}
	for state := range states {
		var row [][]Move
		for _, moves := range m.Moves[state%len(m.Moves)] {
			row = append(row, slices.Clone(moves))
		}
		other.Moves = append(other.Moves, row)
	}
	return other
}

func equivalent(a, b *Machine) bool {
	seen := map[[2]int]bool{{}: true}
	for queue := [][2]int{{}}; len(queue) > 0; queue = queue[1:] {
		for input := range a.Inputs {
			x, y := a.Moves[queue[0][0]][input][0], b.Moves[queue[0][1]][input][0]
			if x.Output != y.Output {
				return false
			}
			if pair := [2]int{x.To, y.To}; !seen[pair] {
				seen[pair], queue = true, append(queue, pair)
			}
		}
	}
	return true
}

func kills(tests []Word, m, mutant *Machine) bool {
	return slices.ContainsFunc(tests, func(test Word) bool {
		var x, y Move
		for _, input := range test {
			if x, y = m.Moves[x.To][input][0], mutant.Moves[y.To][input][0]; x.Output != y.Output {
				return true
			}
		}
		return false
	})
}

func TestWAndWpKeepTheirPromise(t *testing.T) {
	random, wrong, redundant := rand.New(rand.NewPCG(1, 0)), 0, 0
	for range 300 {
		m, extra := randomMachine(t, random, 1+random.IntN(6), 0), random.IntN(3)
		w, result := derive(t, m, W, extra)
		wp, smaller := derive(t, m, Wp, extra)
		if smaller.Steps > result.Steps {
			t.Fatalf("Wp takes %d steps and W %d", smaller.Steps, result.Steps)
		}
		bound := result.MinimalStates + extra
		if result.MinimalStates < result.States {
			redundant++
		}
		for range 200 {
			// Extra states begin as copies, which makes their faults hard to see.
			mutant := clone(m, bound)
			for _, row := range mutant.Moves {
				for _, moves := range row {
					if moves[0].To >= bound || random.IntN(bound) == 0 {
						moves[0].To = random.IntN(bound)
					}
				}
			}
			mutant.Moves[bound-1][random.IntN(2)][0].Output ^= random.IntN(2)
			differs := !equivalent(m, mutant)
			if kills(w, m, mutant) != differs || kills(wp, m, mutant) != differs {
				t.Fatalf("with %d extra states, %v is misjudged against %v", extra, mutant.Moves, m.Moves)
			}
			if differs {
				wrong++
			}
		}
	}
	if wrong < 10_000 || redundant < 20 {
		t.Errorf("only %d wrong mutants and %d machines that are not minimal", wrong, redundant)
	}
}

// shortestTour searches all pairs of a state and the transitions taken, for the fewest steps and resets.
func shortestTour(m *Machine) int {
	all, seen := 0, map[[2]int]bool{}
	for i := range 2 * len(m.Moves) {
		all |= len(m.Moves[i/2][i%2]) << i
	}
	for length, level := 0, [][2]int{{}}; ; length++ {
		var next [][2]int
		for _, at := range level {
			if at[1] == all {
				return length
			} else if seen[at] {
				continue
			}
			seen[at], next = true, append(next, [2]int{0, at[1]})
			for input, moves := range m.Moves[at[0]] {
				for _, move := range moves {
					next = append(next, [2]int{move.To, at[1] | 1<<(2*at[0]+input)})
				}
			}
		}
		level = next
	}
}

func TestToursAreCompleteAndShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 300 {
		m := randomMachine(t, random, 1+random.IntN(8), 0.2)
		tests, result := derive(t, m, Tour, 0)
		taken := map[[2]int]bool{}
		for _, test := range tests {
			state := 0
			for _, input := range test {
				taken[[2]int{state, input}], state = true, m.Moves[state][input][0].To
			}
		}
		if length := result.Steps + result.Cases - 1; len(taken) != m.Transitions() || length != shortestTour(m) {
			t.Fatalf("%v takes %d transitions of %v in %d, not %d", tests, len(taken), m.Moves, length, shortestTour(m))
		}
	}
}

// singleFaults counts the mutants with one wrong output or one wrong next state that differ from the machine, and those killed.
func singleFaults(m *Machine, tests []Word) (killed, wrong [2]int) {
	through := map[[2]int][]Word{}
	for _, test := range tests {
		state, seen := 0, map[[2]int]bool{}
		for _, input := range test {
			if key := [2]int{state, input}; !seen[key] {
				seen[key], through[key] = true, append(through[key], test)
			}
			state = m.Moves[state][input][0].To
		}
	}
	mutant := clone(m, len(m.States))
	for state, row := range mutant.Moves {
		for input, moves := range row {
			right := moves[0]
			for kind, part := range []*int{&moves[0].Output, &moves[0].To} {
				for *part = range [2]int{len(m.Outputs), len(m.States)}[kind] {
					if kills(through[[2]int{state, input}], m, mutant) {
						killed[kind]++
					} else if equivalent(m, mutant) {
						continue
					}
					wrong[kind]++
				}
				moves[0] = right
			}
		}
	}
	return killed, wrong
}

func TestProtocolMachines(t *testing.T) {
	for _, name := range []string{
		"OpenSSL_1.0.2_server_regular", "NSS_3.17.4_server_regular", "mosquitto__two_client_will_retain", "hbmqtt__two_client_will_retain",
		"VerneMQ__two_client_will_retain", "TCP_Linux_Client", "tcp_server_ubuntu_trans",
	} {
		m, err := Read(peertest.ReferenceData(t, "automata/"+name+".dot"))
		if err != nil {
			t.Fatal(err)
		}
		for _, method := range []Method{Tour, W, Wp} {
			tests, result := derive(t, m, method, 0)
			killed, wrong := singleFaults(m, tests)
			t.Logf("%s %+v: kills %v of %v output and transfer faults", name, *result, killed, wrong)
			if killed[0] != wrong[0] || method != Tour && killed != wrong || wrong[1] == 0 {
				t.Errorf("%s: %s lets mutants live", name, method)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	var wide strings.Builder
	for i := range 50 {
		fmt.Fprintf(&wide, "s0 -> s0 [label=\"i%d/x\"]\n", i)
	}
	for _, test := range [][2]string{
		{"s0 -> s0 [label=\"a/x\"]\ns0 -> s0 [label=\"a/y\"]", `m.dot:3: the machine is nondeterministic: state "s0" has another transition for "a" on line 2`},
		{"s0 -> s1 [label=\"a/x\"]", `partial: state "s1" has no transition for "a"`},
		{"s0 -> s0 [label=a]", "m.dot:2:"},
		{`s0 -> s0 [label="a/x\nb/y"]`, "several transitions"},
		{"", "no transition leaves"},
		{wide.String(), "more than 100000 cases"},
	} {
		m, err := parse(test[0])
		if err == nil {
			_, _, err = m.Derive(t.Context(), Wp, MaxExtraStates)
		}
		if err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("want %q, got %v", test[1], err)
		}
	}
}
