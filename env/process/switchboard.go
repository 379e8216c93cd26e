package process

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/gauntlet/gauntlet/env/protocol"
)

// switchboard lets a stop be sent while another request is open, and tells their replies
// apart, in either order and with or without ids.
type switchboard struct {
	child *child
	// ended is closed once no more replies can come, for the reason in ending.
	ended  chan struct{}
	ending error

	mutex    sync.Mutex
	requests protocol.Encoder
	// open and stop are the requests that await their replies.
	open, stop *pending
	// confused means that replies no longer match requests. Only a stop is sent after that.
	confused error
}

type pending struct {
	id       int64
	reply    []byte
	answered chan struct{}
}

func newSwitchboard(child *child) *switchboard {
	s := &switchboard{child: child, ended: make(chan struct{})}
	go s.listen()
	return s
}

func (s *switchboard) send(r protocol.Request) (*pending, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	slot := &s.open
	switch {
	case r.Op == protocol.OpStop:
		slot = &s.stop
	case s.confused != nil:
		return nil, s.confused
	case s.open != nil:
		return nil, errors.New("the system has yet to answer an earlier request")
	}
	message, err := s.requests.Encode(r)
	if err != nil {
		return nil, err
	}
	*slot = &pending{id: s.requests.ID, answered: make(chan struct{})}
	// If the write fails, how the child ended says more.
	_, _ = s.child.input.Write(message)
	return *slot, nil
}

func (s *switchboard) listen() {
	defer close(s.ended)
	for {
		line, err := s.child.readLine()
		switch {
		case err == nil:
			s.route(bytes.Clone(line))
			continue
		case errors.Is(err, errLongLine):
			s.ending = err
		case s.child.exitsWithin(grace):
			s.ending = exitError(describeExit(s.child.command.ProcessState))
		default:
			s.ending = exitError("closed its standard output")
		}
		return
	}
}

func (s *switchboard) route(line []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	slot := &s.open
	if s.stop != nil && s.answersStop(line) {
		slot = &s.stop
	}
	if p := *slot; p != nil {
		p.reply, *slot = line, nil
		close(p.answered)
	} else if s.confused == nil {
		s.confused = fmt.Errorf("the system printed %s, which answers no request; send exactly one reply for each", protocol.Quote(s.child.censor.Replace(string(line))))
	}
}

// answersStop never takes a late state, or a stray line, for an acknowledgement.
func (s *switchboard) answersStop(line []byte) bool {
	var reply struct {
		ID                 json.Number
		Observation, Error any
	}
	if line[0] != '{' || json.Unmarshal(line, &reply) != nil {
		return false
	}
	if id, err := reply.ID.Float64(); err == nil {
		return id == float64(s.stop.id)
	}
	return reply.Observation == nil && (reply.Error == nil || s.open == nil)
}
