package mqtt

import (
	"context"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

// The run's requests have the ids 6 and 7, and the second awaits its reply.
func FuzzMessage(f *testing.F) {
	for _, seed := range []string{`{"id":7,"observation":[1]}`, "\ufeff{\"id\":\"7.0\",\"observation\":[NaN]}\r\n", `{"gone":true}`, `{"id":6}`, `{"id":7.5}`, `{"id":"nan"}`, `{"id":1e300}`} {
		f.Add([]byte(seed), false)
	}
	spec := &env.Spec{Observation: []env.Field{env.Unbounded("x")}, Actions: env.Actions{Names: []string{"go"}}}
	f.Fuzz(func(t *testing.T, payload []byte, retained bool) {
		in := newInbox(6)
		in.expect(6)
		in.receive([]byte(`{"id":6}`), false)
		w := in.expect(7)
		// A duplicate must not block the broker's goroutine.
		in.receive(payload, retained)
		in.receive(payload, retained)
		err := in.silence("step", w, context.DeadlineExceeded)
		switch alarm := context.Cause(in.trouble); {
		case len(w.reply) == 0 && alarm == nil && len(w.ignored) == 0:
			t.Fatal("the message left no trace")
		case retained && (len(w.reply) > 0 || alarm != nil):
			t.Fatal("a retained message was believed")
		case len(w.reply) > 0:
			err = explain("step", protocol.NewStateDecoder(spec).DecodeStep(<-w.reply, 7, &env.NewStates(spec, 1)[0]))
		}
		if err != nil && strings.Contains(err.Error(), "\n") {
			t.Fatalf("the error is %q", err)
		}
	})
}

func TestOnlyAWholeNumberIsAnID(t *testing.T) {
	for text, want := range map[string]int64{"7": 7, `"7.0"`: 7, "7.5": 0, `"nan"`: 0, "1e300": 0} {
		if id, _ := identify([]byte(`{"id":` + text + `}`)); id != want {
			t.Errorf("%s gave %d", text, id)
		}
	}
}
