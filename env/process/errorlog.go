package process

import (
	"bytes"
	"os"
	"sync"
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

func newErrorLog() (*errorLog, error) {
	source, sink, err := os.Pipe()
	log := &errorLog{source: source, sink: sink, caughtUp: make(chan struct{}, 1)}
	go log.drain()
	return log, err
}

func (l *errorLog) drain() {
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
	return lastBytes(printable(string(l.tail)), maxLogBytes)
}

func (l *errorLog) close() {
	l.catchUp()
	closeAll(l.sink, l.source)
}
