// Package serve offers a game to other people's testers, over the process protocol.
// docs/serve.md is the reference.
package serve

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/train"
)

const (
	maxLineBytes = 64 << 20
	tickEvery    = 100 * time.Millisecond
)

// ErrLongLine ends a session, since the rest of the line cannot be told from a request.
var ErrLongLine = fmt.Errorf("a request is longer than the limit of %d MiB", maxLineBytes>>20)

// Server answers one tester.
type Server struct {
	*train.Hand
	game   env.Game
	spec   *env.Spec
	budget int64
	// race means that the counts are meant to be compared, so that the tester may do only what ours may.
	race bool
	// among has the whole starting states that the tester may choose among.
	among []map[string]float64

	states *protocol.StateEncoder
	// request, starts, listed and reply are reused for every request.
	request request
	starts  []env.Start
	listed  []bool
	reply   []byte

	// mutex is held while a request is carried out. None is once stopped is set.
	mutex   sync.Mutex
	stopped bool
}

// New returns a server that counts and records as options say. Chooses says whether the tester
// has a say among the starter's starts.
func New(game env.Game, options train.Options, chooses bool) *Server {
	hand := train.NewHand(game, options)
	s := &Server{
		Hand: hand, game: game, spec: game.Spec(), budget: options.Steps, race: options.Steps > 0 || hand.Records(),
		states: protocol.NewStateEncoder(game.Spec()), starts: make([]env.Start, game.Lanes()), listed: make([]bool, game.Lanes()),
	}
	s.offerStarts(options.Starter, chooses)
	return s
}

// Serve answers requests until the tester closes or goes away, the game breaks, or ctx ends.
// It calls tick about ten times a second, between requests.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer, tick func() error) (err error) {
	// A read cannot be interrupted, so the conversation has a goroutine that can be left behind.
	ended := make(chan error, 1)
	go func() { ended <- s.converse(ctx, in, out) }()
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for !s.stopped {
		select {
		case err = <-ended:
			return err
		case <-ctx.Done():
		case <-ticker.C:
		}
		s.mutex.Lock()
		if err = context.Cause(ctx); err == nil {
			err = tick()
		}
		s.stopped = err != nil
		s.mutex.Unlock()
	}
	return err
}

func (s *Server) converse(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		reply, err := s.answer(ctx, line)
		if reply == nil {
			return nil
		}
		// A tester that has stopped listening is done, as one that closes is.
		if _, unheard := out.Write(reply); err != nil || unheard != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ErrLongLine
	}
	return lines.Err()
}

// answer returns no reply to close, and an error if the game cannot go on.
func (s *Server) answer(ctx context.Context, line []byte) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.request.read(line)
	if s.stopped || s.request.Op == protocol.OpClose {
		return nil, nil
	}
	s.reply = append(s.reply[:0], '{')
	if err == nil {
		err = s.perform(ctx)
	}
	switch {
	case errors.Is(err, train.ErrSpent):
		s.reply, err = fmt.Appendf(s.reply[:1], `"error":"the budget of %d steps is spent","spent":true`, s.budget), nil
	case err != nil:
		s.reply = appendError(s.reply[:1], err.Error())
		if errors.Is(err, env.ErrBadStart) {
			s.reply, err = append(s.reply, `,"bad_start":true`...), nil
		} else if errors.As(err, new(refusal)) {
			err = nil
		}
	}
	if id := s.request.ID; len(id) > 0 {
		if len(s.reply) > 1 {
			s.reply = append(s.reply, ',')
		}
		s.reply = append(append(s.reply, `"id":`...), id...)
	}
	s.reply = append(s.reply, "}\n"...)
	return s.reply, err
}

func appendError(to []byte, message string) []byte {
	return protocol.AppendString(append(to, `"error":`...), message)
}
