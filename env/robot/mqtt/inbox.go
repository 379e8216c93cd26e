package mqtt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gauntlet/gauntlet/env/protocol"
)

const maxRemarks = 3

var (
	errGone      = errors.New("the robot has left the broker")
	errRival     = errors.New("the robot answered a request that is not from this run; another client is commanding it")
	errTwoRobots = errors.New("two different replies came to one request; several robots may share the topic")
)

// inbox hands each request the first fresh message that echoes its id, and nothing else.
type inbox struct {
	// trouble ends, with a cause, once replies can no longer be trusted.
	trouble context.Context
	alarm   context.CancelCauseFunc

	mutex sync.Mutex
	// The run's requests have the ids from first to last.
	first, last int64
	waiting     map[int64]*wait
	// latest is the last reply that was handed over. Until there is one, messages may be
	// left over from other runs.
	latestID int64
	latest   []byte
}

// wait is a request that has no reply yet.
type wait struct {
	reply chan []byte
	// ignored describes what came in its place.
	ignored []string
}

func newInbox(first int64) *inbox {
	in := &inbox{first: first, last: first, waiting: map[int64]*wait{}}
	in.trouble, in.alarm = context.WithCancelCause(context.Background())
	return in
}

func (in *inbox) expect(id int64) *wait {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	w := &wait{reply: make(chan []byte, 1)}
	in.waiting[id], in.last = w, max(in.last, id)
	return w
}

func (in *inbox) forget(id int64) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	delete(in.waiting, id)
}

func (in *inbox) receive(payload []byte, retained bool) {
	payload = bytes.TrimSpace(bytes.TrimPrefix(payload, []byte("\ufeff")))
	id, gone := identify(payload)
	in.mutex.Lock()
	defer in.mutex.Unlock()
	switch w := in.waiting[id]; {
	case retained:
		in.ignore("a retained message")
	case w != nil:
		delete(in.waiting, id)
		in.latestID, in.latest = id, payload
		w.reply <- payload
	case id == 0 && !gone:
		in.ignore(protocol.Quote(string(payload)) + ", which is no JSON object with the request's id")
	case in.latest == nil:
		in.ignore("a message from another run")
	case gone:
		in.alarm(errGone)
	case id < in.first || id > in.last:
		in.alarm(errRival)
	case id == in.latestID && !bytes.Equal(payload, in.latest):
		in.alarm(errTwoRobots)
	default:
		in.ignore("a duplicate or late reply to an earlier request")
	}
}

// identify returns a message's id, or 0, and whether it is the robot's last will.
func identify(payload []byte) (id int64, gone bool) {
	var head struct {
		ID   json.RawMessage `json:"id"`
		Gone bool            `json:"gone"`
	}
	// A reply that holds NaN must still reach its request, which will name the field.
	if json.Unmarshal(payload, &head) != nil {
		_ = json.Unmarshal(protocol.QuoteNonFinite(payload), &head)
	}
	number, err := strconv.ParseFloat(strings.Trim(string(head.ID), `"`), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return 0, head.Gone
	}
	return int64(number), false
}

func (in *inbox) ignore(what string) {
	for _, w := range in.waiting {
		if len(w.ignored) < maxRemarks && !slices.Contains(w.ignored, what) {
			w.ignored = append(w.ignored, what)
		}
	}
}

// silence explains a wait that was given up.
func (in *inbox) silence(op string, w *wait, cause error) error {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	var remark string
	if len(w.ignored) > 0 {
		remark = " (ignored: " + strings.Join(w.ignored, "; ") + ")"
	}
	if errors.Is(cause, context.DeadlineExceeded) { // Whoever set the deadline names it.
		return fmt.Errorf("the robot did not answer %s%s", op, remark)
	}
	return fmt.Errorf("the robot did not answer %s%s: %w", op, remark, cause)
}
