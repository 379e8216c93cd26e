package dfa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gauntlet/gauntlet/internal/textfile"
)

// MaxBytes is the largest file of traces.
const MaxBytes = 256 << 20

// ReadTraces reads a file in which each line is accept or reject and then a trace's symbols, or
// an Abbadingo file. A log may also have no verdicts at all.
func ReadTraces(path string, isLog bool) (*Sample, error) {
	data, err := textfile.ReadPast(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: a file of traces may have at most %d MB", path, MaxBytes>>20)
	}
	return parseTraces(path, data, isLog)
}

// A format splits the words of a line into a verdict and symbols.
type format func(words []string) (Verdict, []string, error)

func parseTraces(path string, data []byte, isLog bool) (*Sample, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	sample, text := &Sample{Source: path}, string(data)
	var split format
	var words []string
	number, header, promised, rest := 0, 0, 0, text
	for line := range strings.Lines(text) {
		number, rest = number+1, rest[len(line):]
		if isIdle(line) {
			continue
		}
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8", path, number)
		}
		words = slices.AppendSeq(words[:0], strings.FieldsSeq(line))
		if split == nil {
			if traces, is := abbadingoHeader(words); is && (!isLog || opensAbbadingo(rest)) {
				split, header, promised = abbadingo, number, traces
				continue
			}
			if split = marked; isLog && !startsWithVerdict(words[0]) {
				split = unmarked
			}
		}
		verdict, symbols, err := split(words)
		for _, symbol := range symbols {
			sample.Append(symbol)
		}
		if err := cmp.Or(err, sample.End(verdict, number)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if header > 0 && promised != len(sample.Traces) {
		return nil, fmt.Errorf("%s:%d: the Abbadingo header announces %d traces, but %d follow", path, header, promised, len(sample.Traces))
	}
	if len(sample.Traces) == 0 {
		return nil, fmt.Errorf("%s: holds no traces", path)
	}
	return sample, nil
}

func isIdle(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// startsWithVerdict is also true of "accept,a,b", so that such a line is refused and not misread.
func startsWithVerdict(word string) bool {
	if end := strings.IndexAny(word, ",;:"); end >= 0 {
		word = word[:end]
	}
	_, _, err := marked([]string{word})
	return err == nil
}

func marked(words []string) (Verdict, []string, error) {
	for _, verdict := range []Verdict{Accept, Reject} {
		if strings.EqualFold(words[0], verdict.String()) {
			return verdict, words[1:], nil
		}
	}
	return Unknown, nil, fmt.Errorf("a trace begins with accept or reject and then white space, not with %.40q", words[0])
}

func unmarked(words []string) (Verdict, []string, error) {
	return Unknown, words, nil
}

func abbadingoHeader(words []string) (traces int, is bool) {
	if len(words) != 2 {
		return 0, false
	}
	traces, tracesErr := strconv.Atoi(words[0])
	symbols, symbolsErr := strconv.Atoi(words[1])
	return traces, tracesErr == nil && symbolsErr == nil && traces > 0 && symbols > 0
}

// opensAbbadingo tells such a file from a log whose first trace is two numbers.
func opensAbbadingo(text string) bool {
	for line := range strings.Lines(text) {
		if !isIdle(line) {
			_, _, err := abbadingo(strings.Fields(line))
			return err == nil
		}
	}
	return false
}

var abbadingoVerdicts = map[string]Verdict{"1": Accept, "0": Reject, "-1": Unknown, "?": Unknown}

func abbadingo(words []string) (Verdict, []string, error) {
	verdict, known := abbadingoVerdicts[words[0]]
	if !known || len(words) < 2 {
		return Unknown, nil, errors.New("an Abbadingo trace is 1, 0 or -1, then its length, then its symbols")
	}
	if length, err := strconv.Atoi(words[1]); err != nil || length != len(words)-2 {
		return Unknown, nil, fmt.Errorf("the trace gives its length as %.20q, but has %d symbols", words[1], len(words)-2)
	}
	return verdict, words[2:], nil
}
