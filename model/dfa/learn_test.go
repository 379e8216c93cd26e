package dfa

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/model/dot"
)

// randomMachine draws until every state is reachable and differs from every other.
func randomMachine(random *rand.Rand, states, symbols int) *Automaton {
	for {
		a := &Automaton{States: make([]State, states)}
		for symbol := range symbols {
			a.Symbols = append(a.Symbols, fmt.Sprintf("%02d", symbol))
		}
		for i := range a.States {
			a.States[i].Verdict = Accept + Verdict(random.IntN(2))
			for range symbols {
				a.States[i].Next = append(a.States[i].Next, int32(random.IntN(states)))
			}
		}
		if isMinimal(a) {
			return a
		}
	}
}

func isMinimal(a *Automaton) bool {
	reached, seen := []int32{0}, map[int32]bool{0: true}
	for i := 0; i < len(reached); i++ {
		for _, next := range a.States[reached[i]].Next {
			if !seen[next] {
				seen[next], reached = true, append(reached, next)
			}
		}
	}
	minimal := len(reached) == len(a.States)
	for i := int32(0); minimal && int(i) < len(a.States); i++ {
		for j := range i {
			minimal = minimal && !equivalent(a, a, i, j, map[[2]int32]bool{})
		}
	}
	return minimal
}

func equivalent(a, b *Automaton, p, q int32, assumed map[[2]int32]bool) bool {
	if assumed[[2]int32{p, q}] {
		return true
	}
	assumed[[2]int32{p, q}] = true
	same := a.VerdictAt(p) == b.VerdictAt(q)
	for symbol := int32(0); same && int(symbol) < len(a.Symbols); symbol++ {
		same = equivalent(a, b, a.Step(p, symbol), b.Step(q, symbol), assumed)
	}
	return same
}

// draw writes traces of up to the given length, none of which is among those used before.
func draw(a *Automaton, random *rand.Rand, traces, longest int, used map[string]bool) string {
	var text strings.Builder
	for traces > 0 {
		var word strings.Builder
		state := a.Start
		for range random.IntN(longest + 1) {
			symbol := random.IntN(len(a.Symbols))
			state = a.Step(state, int32(symbol))
			word.WriteString(" " + a.Symbols[symbol])
		}
		if !used[word.String()] {
			used[word.String()], traces = true, traces-1
			text.WriteString(a.VerdictAt(state).String() + word.String() + "\n")
		}
	}
	return text.String()
}

func parsed(t testing.TB, text string) *Sample {
	t.Helper()
	sample, err := parseTraces("t", []byte(text), false)
	if err != nil {
		t.Fatal(err)
	}
	return sample
}

// learned returns the automaton as its file gives it back.
func learned(t testing.TB, sample *Sample, method string) *Automaton {
	t.Helper()
	a, err := Learn(t.Context(), sample, method, DefaultStates)
	if err != nil {
		t.Fatal(err)
	}
	g, err := dot.Parse("a.dot", a.Graph().Marshal())
	if err == nil {
		a, err = FromGraph(g)
	}
	if err != nil {
		t.Fatal(err)
	}
	if share := agreement(a, sample); share < 1 {
		t.Fatalf("%s agrees with %v of its own traces", method, share)
	}
	return a
}

func agreement(a *Automaton, sample *Sample) float64 {
	right := 0
	for i, judgement := range a.Judge(sample) {
		if judgement.Verdict == sample.Traces[i].Verdict {
			right++
		}
	}
	return float64(right) / float64(len(sample.Traces))
}

func TestTomitaLanguagesAreRecovered(t *testing.T) {
	folder := os.Getenv("GAUNTLET_REFERENCE_DATA")
	if folder == "" {
		t.Skip("GAUNTLET_REFERENCE_DATA is not set")
	}
	for language := 1; language <= 7; language++ {
		reference, err := Read(filepath.Join(folder, "automata", "tomita_"+strconv.Itoa(language)+".dot"))
		if err != nil {
			t.Fatal(err)
		}
		check := func(what, method, text string) {
			if a := learned(t, parsed(t, text), method); len(a.States) != len(reference.States) || !equivalent(a, reference, a.Start, reference.Start, map[[2]int32]bool{}) {
				t.Errorf("language %d by %s from %s: %d states, not equivalent or not minimal", language, method, what, len(a.States))
			}
		}
		every := draw(reference, rand.New(rand.NewPCG(1, 0)), 511, 8, map[string]bool{})
		check("every word", Merging, every)
		for seed := uint64(1); seed <= 10; seed++ {
			check(fmt.Sprint("seed ", seed), Merging, draw(reference, rand.New(rand.NewPCG(seed, 0)), 1000, 15, map[string]bool{}))
		}
	}
}

func TestRandomMachinesAreLearned(t *testing.T) {
	for _, c := range []struct{ symbols, longest int }{{2, 20}, {4, 12}} {
		for seed := uint64(1); seed <= 10; seed++ {
			random, used := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
			machine := randomMachine(random, 24, c.symbols)
			a := learned(t, parsed(t, draw(machine, random, 6000, c.longest, used)), Merging)
			share := agreement(a, parsed(t, draw(machine, random, 2000, c.longest, used)))
			t.Logf("%d symbols, seed %d: %d states, %.4f of new traces, equivalent: %v", c.symbols, seed, len(a.States), share, equivalent(a, machine, a.Start, 0, map[[2]int32]bool{}))
			if share < 0.99 {
				t.Errorf("%d symbols, seed %d: %v", c.symbols, seed, share)
			}
		}
	}
}

func TestAnySmallSampleIsFitted(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		text := "accept x\n" + draw(randomMachine(random, 12, 3), random, 1+random.IntN(40), 7, map[string]bool{})
		for _, method := range []string{Merging, Tree} {
			sample := parsed(t, text)
			learned(t, sample, method)
			sample.Stepwise = true
			sample.Pardon()
			learned(t, sample, method)
		}
	}
}

func TestOnlyTheClosedWorldRejectsWithoutEvidence(t *testing.T) {
	sample := parsed(t, "accept\naccept open close\naccept open close open close\nreject open\nreject close\nreject open open\n")
	log, err := parseTraces("log", []byte("open close open close open close\nopen close open\nopen peek\n"), true)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(learned(t, sample, Merging).Judge(log)); got != "[{accept 6} {reject 3} {unknown 2}]" {
		t.Error(got)
	}
	sample, log = parsed(t, "accept a b\nreject a c\n"), parsed(t, "accept c\n")
	for method, want := range map[string]Verdict{Merging: Unknown, Tree: Reject} {
		if got := learned(t, sample, method).Judge(log)[0].Verdict; got != want {
			t.Errorf("%s says %v", method, got)
		}
	}
}

func TestNoiseIsRefused(t *testing.T) {
	random, sample := rand.New(rand.NewPCG(1, 2)), &Sample{}
	for i := range 20_000 {
		for _, digit := range strconv.FormatInt(int64(i), 2) {
			sample.Append(string(digit))
		}
		if err := sample.End(Accept+Verdict(random.IntN(2)), i); err != nil {
			t.Fatal(err)
		}
	}
	for _, method := range []string{Merging, Tree} {
		if _, err := Learn(t.Context(), sample, method, DefaultStates); err == nil || !strings.Contains(err.Error(), "no automaton of up to 1000 states") {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func BenchmarkLearn100000Traces(b *testing.B) {
	for _, c := range []struct{ states, symbols, longest int }{{24, 2, 40}, {200, 3, 20}, {20, 12, 20}} {
		b.Run(fmt.Sprintf("%d states, %d symbols", c.states, c.symbols), func(b *testing.B) {
			random, used := rand.New(rand.NewPCG(1, 0)), map[string]bool{}
			machine := randomMachine(random, c.states, c.symbols)
			text := draw(machine, random, 100_000, c.longest, used)
			var a *Automaton
			for b.Loop() {
				a = learned(b, parsed(b, text), Merging)
			}
			b.ReportMetric(float64(len(a.States)), "states")
			b.ReportMetric(agreement(a, parsed(b, draw(machine, random, 2000, c.longest, used))), "agreement")
		})
	}
}
