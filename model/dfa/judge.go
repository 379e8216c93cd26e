package dfa

import "slices"

// Judgement is an automaton's verdict on one trace.
type Judgement struct {
	Verdict Verdict
	// Read counts the symbols that were read until the verdict could no longer change.
	Read int
}

// Judge returns a judgement for each trace of the sample.
func (a *Automaton) Judge(sample *Sample) []Judgement {
	own := make([]int32, len(sample.Symbols))
	for i, name := range sample.Symbols {
		own[i] = int32(slices.Index(a.Symbols, name))
	}
	judgements := make([]Judgement, len(sample.Traces))
	for i, trace := range sample.Traces {
		state, read := a.Start, 0
		for ; read < len(trace.Word) && state != None && !a.States[state].Trap; read++ {
			state = a.Step(state, own[trace.Word[read]])
		}
		judgements[i] = Judgement{a.VerdictAt(state), read}
	}
	return judgements
}
