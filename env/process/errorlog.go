package process

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gauntlet/gauntlet/env/protocol"
)

const maxLogBytes = 8 << 10

// bookmark is a byte that text does not hold. Sent down the pipe behind what the
// child has written, it shows when all of that has arrived.
var bookmark = []byte{0}

// errorLog drains a child's standard error and keeps the end of it.
type errorLog struct {
	source, sink *os.File
	caughtUp     chan struct{}

	mutex sync.Mutex
	tail  []byte
}

func newErrorLog(censor *strings.Replacer) (*errorLog, error) {
	source, sink, err := os.Pipe()
	log := &errorLog{source: source, sink: sink, caughtUp: make(chan struct{}, 1)}
	go log.drain(censor)
	return log, err
}

func (l *errorLog) drain(censor *strings.Replacer) {
	defer close(l.caughtUp)
	buffer := make([]byte, 32<<10)
	for {
		n, err := l.source.Read(buffer)
		if err != nil {
			return
		}
		l.mutex.Lock()
		for part := range bytes.SplitSeq(buffer[:n], bookmark) {
			l.tail = append(l.tail, part...)
		}
		l.tail = append(l.tail[:0], censor.Replace(string(l.tail))...)
		if excess := len(l.tail) - maxLogBytes; excess > 0 {
			l.tail = append(l.tail[:0], l.tail[excess:]...)
		}
		l.mutex.Unlock()
		if bytes.Contains(buffer[:n], bookmark) {
			select {
			case l.caughtUp <- struct{}{}:
			default:
			}
		}
	}
}

// catchUp waits for what the child has written so far, which may otherwise lag
// behind its replies.
func (l *errorLog) catchUp() {
	select {
	case <-l.caughtUp:
	default:
	}
	if _, err := l.sink.Write(bookmark); err == nil {
		<-l.caughtUp
	}
}

// String returns the end of the output, safe to show on a terminal.
func (l *errorLog) String() string {
	l.catchUp()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return protocol.LastBytes(protocol.Printable(string(l.tail)), maxLogBytes)
}

func (l *errorLog) close() {
	l.catchUp()
	closeAll(l.sink, l.source)
}

// complaint matches the line that heads or ends a stack trace in most languages.
var complaint = regexp.MustCompile(`(?i)^(\S.*)?(panic|error|exception|fatal|assert)`)

// tellingEnd quotes the last line of a log, after the last complaint shortly
// before it: in Go, Java and Rust the reason for a crash precedes the stack trace.
func tellingEnd(log string) string {
	const searchedLines = 40
	lines := strings.Split(strings.TrimSpace(log), "\n")
	last := lines[len(lines)-1]
	if last == "" {
		return ""
	}
	ending := strings.TrimSpace(last)
	if len(ending) > protocol.MaxQuoteBytes && !complaint.MatchString(ending[:protocol.MaxQuoteBytes]) {
		ending = "..." + protocol.LastBytes(ending, protocol.MaxQuoteBytes-len("..."))
	}
	if !complaint.MatchString(last) {
		for _, line := range slices.Backward(lines[max(0, len(lines)-searchedLines):]) {
			if complaint.MatchString(line) {
				return protocol.Quote(line) + " ... " + protocol.Quote(ending)
			}
		}
	}
	return protocol.Quote(ending)
}
