package protocol

import (
	"bytes"
	"encoding/json"
)

// scanPlain reads the usual reply, of known keys with numbers and flags, several times as fast as
// encoding/json, which is left all others. The values point into the line.
func (r *stateReply) scanPlain(line []byte) bool {
	*r = stateReply{Observation: r.Observation[:0], Measurements: r.Measurements[:0]}
	s := scanner{line}
	for next := byte('{'); s.take(next); next = ',' {
		if !s.take('"') {
			return false
		}
		var key []byte
		if key, s.rest, _ = bytes.Cut(s.rest, []byte(`"`)); !s.take(':') {
			return false
		}
		ok := false
		switch string(key) {
		case "observation":
			ok = s.list(&r.Observation)
		case "measurements":
			ok = s.list(&r.Measurements)
		case "mask":
			r.Mask = []json.RawMessage{}
			ok = s.list(&r.Mask)
		case "id":
			ok = s.atom(&r.ID)
		case "reward":
			ok = s.atom(&r.Reward)
		case "terminated":
			ok = s.atom(&r.Terminated)
		case "truncated":
			ok = s.atom(&r.Truncated)
		}
		if !ok {
			return false
		}
		if s.take('}') {
			return len(s.rest) == 0
		}
	}
	return false
}

// scanner holds what is left of a line. Each method reports whether it found what it is named for.
type scanner struct{ rest []byte }

func (s *scanner) skip(text string) (found bool) {
	s.rest, found = bytes.CutPrefix(s.rest, []byte(text))
	return found
}

// take also passes the one space that may follow.
func (s *scanner) take(mark byte) bool {
	if len(s.rest) == 0 || s.rest[0] != mark {
		return false
	}
	if s.rest = s.rest[1:]; mark == ',' || mark == ':' {
		s.skip(" ")
	}
	return true
}

func (s *scanner) list(into *[]json.RawMessage) bool {
	*into = (*into)[:0]
	if s.skip("[]") {
		return true
	}
	for next := byte('['); s.take(next); next = ',' {
		if *into = append(*into, nil); !s.atom(&(*into)[len(*into)-1]) {
			return false
		}
		if s.take(']') {
			return true
		}
	}
	return false
}

func (s *scanner) atom(into *json.RawMessage) bool {
	from := s.rest
	ok := s.skip("true") || s.skip("false") || s.number()
	*into = from[:len(from)-len(s.rest)]
	return ok
}

func (s *scanner) number() bool {
	s.take('-')
	if !s.take('0') && !s.digits() || s.take('.') && !s.digits() {
		return false
	}
	if s.take('e') || s.take('E') {
		_ = s.take('+') || s.take('-')
		return s.digits()
	}
	return true
}

func (s *scanner) digits() (found bool) {
	for len(s.rest) > 0 && '0' <= s.rest[0] && s.rest[0] <= '9' {
		s.rest, found = s.rest[1:], true
	}
	return found
}
