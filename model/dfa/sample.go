package dfa

import "fmt"

// Limits of a sample.
const (
	MaxTraces      = 5_000_000
	MaxSymbols     = 20_000_000
	MaxTraceLength = 100_000
)

// Trace is a word and what is known of it.
type Trace struct {
	// Word indexes Sample.Symbols.
	Word    []int32
	Verdict Verdict
	// Place is its line in a file, or its episode in a run.
	Place int
}

// Sample is a list of traces. Build one with [Sample.Append] and [Sample.End].
type Sample struct {
	// Source names the file or the run in messages.
	Source  string
	Symbols []string
	Traces  []Trace
	// Stepwise means that every trace was acceptable before its last symbol, and that what
	// has been rejected stays so.
	Stepwise bool

	numbers map[string]int32
	word    []int32
	total   int
}

// Append adds a symbol to the trace that is being built.
func (s *Sample) Append(symbol string) {
	number, known := s.numbers[symbol]
	if !known && len(s.Symbols) <= MaxAlphabet {
		if s.numbers == nil {
			s.numbers = map[string]int32{}
		}
		number = int32(len(s.Symbols))
		s.numbers[symbol], s.Symbols = number, append(s.Symbols, symbol)
	}
	if len(s.word) <= MaxTraceLength {
		s.word = append(s.word, number)
	}
}

// End completes the trace that is being built, unless that takes the sample past a limit.
func (s *Sample) End(verdict Verdict, place int) error {
	switch s.total += len(s.word); {
	case len(s.Symbols) > MaxAlphabet:
		return fmt.Errorf("there are more than %d different symbols; leave out times, identifiers and real numbers", MaxAlphabet)
	case len(s.word) > MaxTraceLength:
		return fmt.Errorf("a trace may have at most %d symbols", MaxTraceLength)
	case s.total > MaxSymbols || len(s.Traces) == MaxTraces:
		return fmt.Errorf("there may be at most %d traces, of %d symbols in all", MaxTraces, MaxSymbols)
	}
	s.Traces = append(s.Traces, Trace{append([]int32(nil), s.word...), verdict, place})
	s.word = s.word[:0]
	return nil
}

// Count returns how many traces have a verdict.
func (s *Sample) Count(verdict Verdict) (n int) {
	for _, trace := range s.Traces {
		if trace.Verdict == verdict {
			n++
		}
	}
	return n
}

// Pardon accepts each rejected trace of a stepwise sample that another trace has passed
// through unharmed, and returns their number. Their symbols do not tell why they failed.
func (s *Sample) Pardon() (n int) {
	tree, ends := grow(s)
	for i, end := range ends {
		if s.Traces[i].Verdict == Accept {
			tree[end].verdict = Accept
		}
	}
	for i, end := range ends {
		if s.Traces[i].Verdict == Reject && tree[end].verdict == Accept {
			s.Traces[i].Verdict = Accept
			n++
		}
	}
	return n
}
