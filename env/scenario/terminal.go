package scenario

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/gauntlet/gauntlet/env/protocol"
)

var errNoInput = errors.New("the input has ended, so nobody can answer for the system")

// Terminal asks questions, one at a time. It reads ahead, so all who use one input must share it.
type Terminal struct {
	output io.Writer
	listen func()
	lines  chan string
	// turn keeps the questions about one call together.
	turn  sync.Mutex
	ended bool
}

// NewTerminal reads nothing before its first question.
func NewTerminal(input io.Reader, output io.Writer) *Terminal {
	t := &Terminal{output: output, lines: make(chan string)}
	// Reading in the background lets an interruption end a question.
	t.listen = sync.OnceFunc(func() {
		go func() {
			defer close(t.lines)
			for scanner := bufio.NewScanner(input); scanner.Scan(); {
				t.lines <- strings.TrimSpace(strings.TrimPrefix(scanner.Text(), "\ufeff"))
			}
		}()
	})
	return t
}

func (t *Terminal) say(format string, args ...any) {
	_, _ = io.WriteString(t.output, protocol.Printable(fmt.Sprintf(format, args...)))
}

// ask repeats a question until accept takes the answer. The end of input loses the episode
// under way, and any later question ends the run.
func (t *Terminal) ask(ctx context.Context, question string, accept func(answer string) bool) error {
	if t.ended {
		return errNoInput
	}
	t.listen()
	for {
		t.say("  %s ", question)
		select {
		case <-ctx.Done():
			t.say("\n")
			return ctx.Err()
		case answer, open := <-t.lines:
			if t.ended = !open; t.ended {
				t.say("\n")
				return lostTo(errNoInput.Error())
			}
			if accept(answer) {
				return nil
			}
			t.say("  %s is not among the answers.\n", protocol.Quote(answer))
		}
	}
}

// confirm takes Enter for yes.
func (t *Terminal) confirm(ctx context.Context, question string) (yes bool, err error) {
	err = t.ask(ctx, question+" [Y/n]", func(answer string) (ok bool) {
		yes, ok = parseYes(answer)
		yes = yes || answer == ""
		return ok || answer == ""
	})
	return yes, err
}

func parseYes(answer string) (yes, ok bool) {
	switch strings.ToLower(answer) {
	case "y", "yes", "true":
		return true, true
	case "n", "no", "false":
		return false, true
	}
	return false, false
}
