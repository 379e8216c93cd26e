package process

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	maxLineBytes = 64 << 20
	// grace is how long a child has to exit after close, and again after SIGTERM.
	grace = time.Second
	// announcement lets an adapter know, before any request, that its standard
	// output belongs to the protocol.
	announcement = "GAUNTLET_PROCESS=1"
)

var (
	errLongLine   = fmt.Errorf("a line is longer than the limit of %d MiB", maxLineBytes>>20)
	byteOrderMark = []byte("\ufeff")
)

// timeoutError is a missed deadline, with any line that the child left unfinished.
type timeoutError struct {
	limit      time.Duration
	unfinished string
}

func (e *timeoutError) Error() string { return fmt.Sprintf("no reply within %v", e.limit) }

// exitError says how a child went away, as in "ended with exit status 1".
type exitError string

func (e exitError) Error() string { return string(e) }

// child carries lines to and from a running program, whatever they mean.
type child struct {
	ctx     context.Context
	command *exec.Cmd
	group   *group
	input   *os.File
	output  outlet
	reader  *bufio.Reader
	line    []byte
	log     *errorLog
	censor  *strings.Replacer

	watchdog      *time.Timer
	forgetContext func() bool
	exited        chan struct{}
	stopped       bool
}

// startChild lets the program outlive a Gauntlet that is killed by linger, where that is possible.
func startChild(ctx context.Context, program string, config Config, linger time.Duration, open newOutlet) (*child, error) {
	// These are our own pipes because exec's would tie Wait to every grandchild
	// that inherits them.
	theirInput, input, inputErr := os.Pipe()
	output, theirOutput, outputErr := open()
	defer closeAll(theirInput, theirOutput)
	censor := NewCensor(config.Secrets)
	log, logErr := newErrorLog(censor)
	if err := cmp.Or(inputErr, outputErr, logErr); err != nil {
		closeAll(input, output)
		log.close()
		return nil, fmt.Errorf("cannot start the system: %w", err)
	}

	command := exec.Command(program, config.Command[1:]...)
	command.Dir = config.Dir
	command.Env = append(command.Environ(), announcement)
	command.Stdin, command.Stdout, command.Stderr = theirInput, theirOutput, log.sink
	group, err := startGroup(command, linger)
	if err != nil {
		closeAll(input, output)
		log.close()
		return nil, setting.Errorf("command", "cannot run %q: %v", program, rootCause(err))
	}

	c := &child{
		ctx: ctx, command: command, group: group, input: input, output: output,
		reader: bufio.NewReaderSize(output, 64<<10), log: log, censor: censor, exited: make(chan struct{}),
	}
	c.watchdog = time.AfterFunc(time.Hour, c.interrupt)
	c.watchdog.Stop()
	c.forgetContext = context.AfterFunc(ctx, c.interrupt)
	go c.reap()
	return c, nil
}

func (c *child) reap() {
	_ = c.command.Wait() // ProcessState holds the outcome.
	c.group.end()
	close(c.exited)
	// A descendant that left the group may keep the pipes from ever ending.
	time.AfterFunc(grace, c.interrupt)
}

// interrupt makes reads and writes fail, including those under way.
func (c *child) interrupt() {
	plainPipe{c.input}.interrupt()
	c.output.interrupt()
}

// exchange writes a line and returns the next one that is not blank, which is
// valid until the next call. After an error the child can only be stopped.
func (c *child) exchange(message []byte, timeout time.Duration) ([]byte, error) {
	c.watchdog.Reset(timeout)
	// If the write fails, what the child printed and how it ended say more.
	_, _ = c.input.Write(message)
	line, err := c.readLine()
	inTime := c.watchdog.Stop()
	switch {
	case err == nil && inTime, errors.Is(err, errLongLine):
		return line, err
	case c.ctx.Err() != nil:
		return nil, c.ctx.Err()
	case err == nil:
		return nil, &timeoutError{limit: timeout}
	case inTime && c.exitsWithin(grace), c.exitsWithin(0):
		return nil, exitError(describeExit(c.command.ProcessState))
	case inTime:
		return nil, exitError("closed its standard output")
	}
	return nil, &timeoutError{limit: timeout, unfinished: string(bytes.TrimSpace(c.line))}
}

func (c *child) readLine() ([]byte, error) {
	c.line = c.line[:0]
	for {
		part, err := c.reader.ReadSlice('\n')
		c.line = append(c.line, part...)
		switch {
		case len(c.line) > maxLineBytes:
			return nil, errLongLine
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil:
			return nil, err
		}
		if line := bytes.TrimSpace(bytes.TrimPrefix(c.line, byteOrderMark)); len(line) > 0 {
			if line[0] != '{' { // It is no reply, and will be quoted.
				line = []byte(c.censor.Replace(string(line)))
			}
			return line, nil
		}
		c.line = c.line[:0]
	}
}

// stop says farewell, then ends the child's group with rising force.
func (c *child) stop(farewell string) {
	if c.stopped {
		return
	}
	c.stopped = true
	c.forgetContext()
	go func() { // The write blocks if the child has stopped reading.
		_ = c.input.SetDeadline(time.Time{})
		_, _ = c.input.WriteString(farewell)
		closeAll(c.input)
	}()
	for _, force := range []func(){c.group.terminate, c.group.end} {
		if !c.exitsWithin(grace) {
			force()
		}
	}
	// The child may have left its group. One stuck in the kernel is not waited for.
	_ = c.command.Process.Kill()
	c.exitsWithin(grace)
	closeAll(c.input, c.output)
	c.log.close()
}

func (c *child) exitsWithin(limit time.Duration) bool {
	select {
	case <-c.exited:
		return true
	default:
	}
	select {
	case <-c.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// closeAll closes pipes, which may be nil or closed already.
func closeAll(pipes ...io.Closer) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}
