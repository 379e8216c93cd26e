package mealy

import "slices"

// probe is a word, with a number for each state that is equal where the states answer it alike.
type probe struct {
	word   Word
	answer []int32
}

// partition numbers the classes of states that have not been told apart.
type partition struct {
	class []int32
	count int
}

func newPartition(states int) partition { return partition{make([]int32, states), 1} }

// meet separates the states that differ in either numbering.
func meet(a, b []int32) partition {
	numbers, class := map[[2]int32]int32{}, make([]int32, len(a))
	for state := range a {
		pair := [2]int32{a[state], b[state]}
		number, seen := numbers[pair]
		if !seen {
			number = int32(len(numbers))
			numbers[pair] = number
		}
		class[state] = number
	}
	return partition{class, len(numbers)}
}

// refine applies a probe, and reports whether that split a class.
func (p *partition) refine(by probe) bool {
	before := p.count
	*p = meet(p.class, by.answer)
	return p.count > before
}

// characterise returns words that tell all inequivalent states of a complete machine apart, and
// how many classes that makes. Once no input in front of a useful word splits a class, nothing can.
func (m *Machine) characterise() ([]probe, int) {
	size := len(m.States)
	known, probes := newPartition(size), []probe{{answer: make([]int32, size)}}
	outputs, later := make([]int32, size), make([]int32, size)
	for i := 0; i < len(probes); i++ {
		for input := 0; input < len(m.Inputs) && known.count < size; input++ {
			for state, row := range m.Moves {
				outputs[state], later[state] = int32(row[input][0].Output), probes[i].answer[row[input][0].To]
			}
			if longer := (probe{answer: meet(outputs, later).class}); known.refine(longer) {
				longer.word = slices.Concat(Word{input}, probes[i].word)
				probes = append(probes, longer)
			}
		}
	}
	// Long words do the work of many short ones, and the way back drops long ones that add nothing.
	for range 2 {
		slices.Reverse(probes)
		needed := newPartition(size)
		probes = slices.DeleteFunc(probes, func(p probe) bool { return !needed.refine(p) })
	}
	return probes, known.count
}

// identify chooses few of the probes that still tell one state from all others.
func identify(state, states int, probes []probe) (chosen []probe) {
	rivals := make([]int, states)
	for i := range rivals {
		rivals[i] = i
	}
	for {
		var best probe
		most := 0
		for _, p := range probes {
			told := 0
			for _, rival := range rivals {
				if p.answer[rival] != p.answer[state] {
					told++
				}
			}
			if told > most {
				best, most = p, told
			}
		}
		if most == 0 {
			return chosen
		}
		chosen = append(chosen, best)
		rivals = slices.DeleteFunc(rivals, func(rival int) bool { return best.answer[rival] != best.answer[state] })
	}
}
