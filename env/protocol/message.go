// Package protocol writes the requests and reads the replies of the process protocol,
// whatever carries them. docs/protocol.md is the reference.
package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
)

// Version is the version of the protocol.
const Version = 1

// The kinds of request.
const (
	OpHello     = "hello"
	OpReset     = "reset"
	OpStep      = "step"
	OpCall      = "call"
	OpSnapshot  = "snapshot"
	OpRestore   = "restore"
	OpConfigure = "configure"
	OpObserve   = "observe"
	OpStop      = "stop"
	OpClose     = "close"
)

// Request is what Gauntlet sends. An [Encoder] sets its ID.
type Request struct {
	Op       string             `json:"op"`
	ID       int64              `json:"id"`
	Protocol int                `json:"protocol,omitempty"`
	Seed     *int64             `json:"seed,omitempty"`
	Start    map[string]float64 `json:"start,omitempty"`
	Action   any                `json:"action,omitempty"`
	Control  any                `json:"control,omitempty"`
	Snapshot json.RawMessage    `json:"snapshot,omitempty"`
	*env.Configuration
	*Call
}

// StepRequest asks a system to take an action.
func StepRequest(spec *env.Spec, action env.Action) Request {
	if spec.Actions.Finite() {
		return Request{Op: OpStep, Action: action.Index}
	}
	return Request{Op: OpStep, Action: action.Vector}
}

// Encoder numbers requests; ID is that of the latest.
type Encoder struct {
	ID     int64
	buffer bytes.Buffer
}

// Encode returns a line that is valid until the next call.
func (e *Encoder) Encode(r Request) ([]byte, error) {
	e.ID++
	r.ID = e.ID
	e.buffer.Reset()
	if index, finite := r.Action.(int); finite && r.Control == nil {
		// Nearly all requests are such steps.
		line := strconv.AppendInt(append(e.buffer.AvailableBuffer(), `{"op":"step","id":`...), r.ID, 10)
		line = strconv.AppendInt(append(line, `,"action":`...), int64(index), 10)
		e.buffer.Write(append(line, "}\n"...))
		return e.buffer.Bytes(), nil
	}
	if err := json.NewEncoder(&e.buffer).Encode(r); err != nil {
		return nil, fmt.Errorf("cannot send %s to the system: %w", r.Op, err)
	}
	return e.buffer.Bytes(), nil
}

// ErrorReply is the text of {"error": ...}.
type ErrorReply string

func (e ErrorReply) Error() string { return "the error " + Quote(string(e)) }

// envelope is what any reply may hold.
type envelope struct {
	ID    json.RawMessage `json:"id"`
	Error json.RawMessage `json:"error"`
	// BadStart marks an error as the refusal of a start, after which the system goes on.
	BadStart json.RawMessage `json:"bad_start"`
}

func (e *envelope) check(id int64) error {
	if !absent(e.ID) && !isNumber(e.ID, float64(id)) {
		return fmt.Errorf("it has id %s, but the request had id %d; send exactly one reply for each request", Quote(asText(e.ID)), id)
	}
	if !unset(e.Error) && !unset(e.BadStart) {
		return RefusedStart(asText(e.Error))
	}
	if !unset(e.Error) {
		return ErrorReply(asText(e.Error))
	}
	return nil
}

// RefusedStart is the error of a system that refuses a start in these words.
func RefusedStart(why string) error {
	return fmt.Errorf("%w: the system answered with %w", env.ErrBadStart, ErrorReply(why))
}

// reply is a struct that embeds an envelope.
type reply interface{ check(id int64) error }

// decodeReply reads the answer to the request with the given id.
func decodeReply(line []byte, id int64, into reply) error {
	err := json.Unmarshal(line, into)
	if isSyntaxError(err) {
		// Once NaN and its kin are strings, the field that holds one can be named.
		err = json.Unmarshal(QuoteNonFinite(line), into)
	}
	if isSyntaxError(err) || !bytes.HasPrefix(line, []byte("{")) {
		return fmt.Errorf("%s is not a JSON object; standard output is only for replies, one a line, so print the rest to standard error", Quote(string(line)))
	}
	if err := into.check(id); err != nil {
		return err
	}
	return wordTypeError("", err)
}

// DecodeEmpty reads a reply that only acknowledges its request.
func DecodeEmpty(line []byte, id int64) error { return decodeReply(line, id, new(envelope)) }

// DecodeSnapshot reads the reply to snapshot.
func DecodeSnapshot(line []byte, id int64) (json.RawMessage, error) {
	var reply struct {
		envelope
		Snapshot json.RawMessage `json:"snapshot"`
	}
	if err := decodeReply(line, id, &reply); err != nil {
		return nil, err
	}
	switch {
	case absent(reply.Snapshot):
		return nil, errors.New(`it has no "snapshot"`)
	case !json.Valid(line):
		return nil, errors.New("it holds NaN or Infinity, which JSON cannot carry back; encode the snapshot as a string")
	}
	return reply.Snapshot, nil
}

func isSyntaxError(err error) bool {
	_, ok := errors.AsType[*json.SyntaxError](err)
	return ok
}

// wordTypeError restates a mismatch of types, under the given key, without Go's names.
func wordTypeError(key string, err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	want := "a number"
	switch mismatch.Type.Kind() {
	case reflect.Slice:
		want = "a list"
	case reflect.Struct:
		want = "an object"
	case reflect.String:
		want = "a string"
	case reflect.Bool:
		want = "true or false"
	}
	key = strings.Trim(key+"."+strings.TrimPrefix(mismatch.Field, "Spec."), ".")
	found, _, _ := strings.Cut(mismatch.Value, " ")
	return fmt.Errorf("%q has a JSON %s where %s belongs", key, found, want)
}

// nonFiniteWords are how Python, C, Go and others print what JSON has no number for.
const nonFiniteWords = `[-+]?(?i:nan|inf(?:inity)?)`

var (
	stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + nonFiniteWords)
	quotedNonFinite   = regexp.MustCompile(`^"` + nonFiniteWords + `"$`)
)

// QuoteNonFinite turns NaN and its kin into strings, which JSON allows.
func QuoteNonFinite(line []byte) []byte { return ReplaceNonFinite(line, strconv.Quote) }

// ReplaceNonFinite rewrites NaN and its kin wherever they stand outside a string.
func ReplaceNonFinite(line []byte, replace func(word string) string) []byte {
	return stringOrNonFinite.ReplaceAllFunc(line, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte(replace(string(token)))
	})
}

// DecodeRequest reads a request into the struct of whoever answers it.
func DecodeRequest(line []byte, into any) error {
	err := json.Unmarshal(line, into)
	if isSyntaxError(err) || !bytes.HasPrefix(line, []byte("{")) {
		return fmt.Errorf("%s is not a JSON object; send one a line", Quote(string(line)))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		mismatch.Field = strings.ToLower(strings.TrimPrefix(mismatch.Field, "Configuration."))
	}
	return wordTypeError("", err)
}
