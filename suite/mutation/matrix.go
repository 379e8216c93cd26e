// Package mutation is the one way of scoring sequences of actions: by the mutants that they kill.
//
// A sequence kills a mutant at the first step at which the mutant's report differs from the
// original's. A [Scorer] finds kills, a [Matrix] holds them, and a [Tally] sums them for a suite.
package mutation

import "github.com/gauntlet/gauntlet/internal/bitset"

// The severities of a kill.
const (
	// Agreed means that original and mutant both adapted, or neither did.
	Agreed = 1
	// Missed means that only the original adapted.
	Missed = 2
	// Needless means that only the mutant adapted.
	Needless = 3
)

// Kill holds a severity and the step of the first difference. Zero means that the mutant survived.
type Kill uint32

// NewKill makes a kill. Steps count from 1.
func NewKill(step, severity int) Kill { return Kill(step<<2 | severity) }

// Step is the length of the shortest prefix that kills.
func (k Kill) Step() int { return int(k >> 2) }

// Severity is 1, 2 or 3, or 0 if the mutant survived.
func (k Kill) Severity() int { return int(k & 3) }

// Within returns what a prefix of so many steps achieves.
func (k Kill) Within(steps int) Kill {
	if k.Step() > steps {
		return 0
	}
	return k
}

// Matrix says which sequences kill which mutants.
type Matrix struct {
	// Mutants names the columns: FirstOrder single mutants, then any pairs, as in "a + b".
	Mutants    []string
	FirstOrder int
	// Pairs has the two columns that each later column combines.
	Pairs [][2]int
	// Sequences names the rows, and Steps has their lengths.
	Sequences []string
	Steps     []int
	// Kills holds the rows, one after another.
	Kills []Kill
}

// Row views the kills of one sequence, by mutant.
func (m *Matrix) Row(sequence int) []Kill {
	return m.Kills[sequence*len(m.Mutants):][:len(m.Mutants)]
}

// Pick is the first Steps steps of a sequence.
type Pick struct {
	Sequence int `json:"sequence"`
	Steps    int `json:"steps"`
}

// All picks every sequence at its full length.
func (m *Matrix) All() []Pick {
	picks := make([]Pick, len(m.Steps))
	for sequence, steps := range m.Steps {
		picks[sequence] = Pick{sequence, steps}
	}
	return picks
}

// Score is that of a suite.
type Score struct {
	Cases int `json:"cases"`
	Steps int `json:"steps"`
	// Killed counts mutants.
	Killed int `json:"killed"`
	// Max sums each mutant's highest severity, which suits persistent faults. Sum adds up
	// the severities of all kills, which suits transient ones.
	Max int `json:"score_max"`
	Sum int `json:"score_sum"`
}

// Tally sums up a suite of picks.
func (m *Matrix) Tally(picks []Pick) (tally Tally) {
	for _, pick := range picks {
		tally.Add(m.Row(pick.Sequence), pick.Steps)
	}
	return tally
}

// Tally builds up a suite's score. The zero value is an empty suite.
type Tally struct {
	Score
	worst []uint8
}

// Reset empties the suite and keeps the memory.
func (t *Tally) Reset() {
	t.Score = Score{}
	clear(t.worst)
}

// Add counts the kills of a sequence's first steps.
func (t *Tally) Add(row []Kill, steps int) {
	if len(t.worst) < len(row) {
		t.worst = append(t.worst, make([]uint8, len(row)-len(t.worst))...)
	}
	t.Cases++
	t.Steps += steps
	for mutant, kill := range row {
		severity, worst := kill.Within(steps).Severity(), int(t.worst[mutant])
		if t.Sum += severity; severity <= worst {
			continue
		}
		if t.Max += severity - worst; worst == 0 {
			t.Killed++
		}
		t.worst[mutant] = uint8(severity)
	}
}

// Severity is the highest with which the suite kills a mutant, or 0.
func (t *Tally) Severity(mutant int) int {
	if mutant >= len(t.worst) {
		return 0
	}
	return int(t.worst[mutant])
}

// Interactions counts the pairs that do not behave as their halves suggest. A case is one
// sequence with one pair.
type Interactions struct {
	// A pair is masked if it survives a sequence that kills one of its halves.
	MaskedCases int `json:"masked_cases"`
	MaskedPairs int `json:"masked_pairs"`
	// A pair fails jointly if a sequence kills it and neither of its halves.
	JointCases int `json:"joint_cases"`
	JointPairs int `json:"joint_pairs"`
}

// Interactions counts masking and joint failures in a suite of picks.
func (m *Matrix) Interactions(picks []Pick) (found Interactions) {
	masked, joint := bitset.New(len(m.Pairs)), bitset.New(len(m.Pairs))
	for _, pick := range picks {
		row := m.Row(pick.Sequence)
		for p, pair := range m.Pairs {
			together := row[m.FirstOrder+p].Within(pick.Steps) != 0
			switch alone := row[pair[0]].Within(pick.Steps)|row[pair[1]].Within(pick.Steps) != 0; {
			case alone && !together:
				found.MaskedCases++
				masked.Add(p)
			case together && !alone:
				found.JointCases++
				joint.Add(p)
			}
		}
	}
	found.MaskedPairs, found.JointPairs = masked.Count(), joint.Count()
	return found
}
