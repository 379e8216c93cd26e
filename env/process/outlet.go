package process

import (
	"io"
	"os"
	"time"
)

// outlet is our end of a child's standard output.
type outlet interface {
	io.ReadCloser
	// interrupt makes reads fail, including one under way.
	interrupt()
}

// newOutlet also returns the child's end.
type newOutlet func() (outlet, *os.File, error)

// plainPipe leaves waiting to Go's scheduler, which suits many children.
type plainPipe struct{ *os.File }

func newPlainOutlet() (outlet, *os.File, error) {
	ours, theirs, err := os.Pipe()
	return plainPipe{ours}, theirs, err
}

func (p plainPipe) interrupt() {
	// A deadline, where pipes have them, leaves the way open for a farewell.
	if p.SetDeadline(time.Unix(1, 0)) != nil {
		closeAll(p.File)
	}
}
