package process

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Waking a sleeping core takes longer than a quick system's whole step, so a read first
	// watches for spinFor. If that was in vain, the next restFor reads do not.
	spinFor = 40 * time.Microsecond
	restFor = 100
)

// lonePipe serves a game of one lane. It stays out of Go's poller, which would wake another
// thread for each reply, and holds a thread of its own while it waits.
type lonePipe struct {
	*os.File
	// Closing rope makes bell readable.
	bell, rope *os.File
	watched    [2]unix.PollFd
	resting    int
}

func newLoneOutlet() (outlet, *os.File, error) {
	var ends [2]int
	bell, rope, err := os.Pipe()
	if err == nil {
		err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	}
	if err != nil {
		closeAll(bell, rope)
		return plainPipe{}, nil, err
	}
	p := &lonePipe{File: os.NewFile(uintptr(ends[0]), "|0"), bell: bell, rope: rope}
	p.watched = [2]unix.PollFd{{Fd: int32(ends[0]), Events: unix.POLLIN}, {Fd: int32(bell.Fd()), Events: unix.POLLIN}}
	return p, os.NewFile(uintptr(ends[1]), "|1"), nil
}

func (p *lonePipe) Read(into []byte) (int, error) {
	p.resting = max(p.resting-1, 0)
	for began := time.Now(); ; {
		if p.resting == 0 && time.Since(began) > spinFor {
			p.resting = restFor
		}
		timeout := 0
		if p.resting > 0 {
			timeout = -1
		}
		switch ready, err := unix.Poll(p.watched[:], timeout); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return 0, err
		case ready > 0 && p.watched[1].Revents != 0:
			return 0, os.ErrDeadlineExceeded
		case ready > 0:
			return p.File.Read(into)
		}
	}
}

func (p *lonePipe) interrupt() { closeAll(p.rope) }

func (p *lonePipe) Close() error {
	closeAll(p.rope, p.bell)
	return p.File.Close()
}
