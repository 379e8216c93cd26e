package protocol

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
)

const fullHello = `{"protocol":1,"name":"n","version":1.5,"horizon":9,"observation":[{"name":"x","min":0,"max":Infinity},{"name":"y"}],` +
	`"measurements":[{"name":"gap"}],"margin":"gap","actions":{"names":["a","b"],"markov":true,"costs":[0,2]},` +
	`"failures":[{"name":"fell","risk":2}],"start":[{"name":"x","min":1,"max":2,"controllable":true}],` +
	`"labels":["wet"],"system_actions":["turn"],"signals":["speed"],"rewarded":true,"control":{"box":[{"name":"u","min":0,"max":1}]}}`

var replies = []string{
	`{"id":1,"observation":[-0.5,2e-3],"measurements":[true],"mask":[1,false],"reward":1E+2,"terminated":true,"truncated":0}`,
	`{"observation": [1, 2], "measurements": [], "mask": [], "observation": [3]}`,
	`{"observation":[1,2],"measurements":[3],"probabilities":[1,3],"failure":"fell","signature":{"b":[1]},"labels":["wet"],"system_action":"turn","signals":[[0,1]]}`,
	`{"observation":[01,1.,NaN],"failures":[{"name":"fel"}]}`,
	`{"error":"why\n","bad_start":true}`,
	`{"snapshot":[1],"values":{"x":1},"events":["e"],"protocol":1,"calls":[]}`,
}

func addAll(f *testing.F, lines ...string) {
	for _, line := range lines {
		f.Add([]byte(line))
	}
}

// wantShowable holds an error to one short line that cannot move a terminal's cursor.
func wantShowable(t *testing.T, err error) {
	t.Helper()
	if err != nil && (strings.ContainsFunc(err.Error(), unprintable) || len(err.Error()) > 4000) {
		t.Fatalf("the error is %q", err)
	}
}

func FuzzHello(f *testing.F) {
	addAll(f, fullHello, `{"protocol":1,"name":"n","observation":[{"name":"x"}],"actions":{"box":[{"name":"u","min":0,"max":1}],"rest":[0]}}`,
		`{"protocol":1,"name":"n","observation":[{"name":"x"}],"actions":{"names":["kill","mend"],"features":[[1],[2]]},"labels":["unsolvable"],`+
			`"faults":[{"action":"kill","repair":"mend","subsumes":[]}],"needs":[{"name":"d","providers":[["kill"]]}],"mutants":["m"],"adaptation":"unsolvable"}`)
	f.Fuzz(func(t *testing.T, line []byte) {
		spec, err := DecodeHello(line, 1)
		if wantShowable(t, err); err != nil {
			return
		}
		_, err = DecodeControl(line)
		wantShowable(t, err)
		// This is how serve passes a declaration on.
		passed, err := json.Marshal(spec)
		if err != nil {
			t.Fatal(err)
		}
		again, err := DecodeHello(append([]byte(`{"protocol":1,`), passed[1:]...), 1)
		if difference := cmp.Diff(spec, again, cmpopts.EquateEmpty()); difference != "" {
			t.Fatal(err, difference)
		}
	})
}

func FuzzState(f *testing.F) {
	spec, err := DecodeHello([]byte(fullHello), 1)
	if err != nil {
		f.Fatal(err)
	}
	addAll(f, replies...)
	f.Fuzz(func(t *testing.T, line []byte) {
		decoder, states := NewStateDecoder(spec), env.NewStates(spec, 3)
		wantShowable(t, decoder.DecodeReset(line, 1, &states[2]))
		err := decoder.DecodeStep(line, 1, &states[0])
		if wantShowable(t, err); err != nil {
			return
		}
		written := NewStateEncoder(spec).AppendStep([]byte("{"), &states[0], states[0].Reward, make([]bool, len(states[0].Failures)))
		if err := decoder.DecodeStep(append(written, '}'), 1, &states[1]); err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		if states[0].End != env.Running {
			states[0].Probabilities = nil
		}
		if difference := cmp.Diff(states[0], states[1], cmpopts.EquateEmpty()); difference != "" {
			t.Fatal(difference)
		}
	})
}

func FuzzPlainScanAgreesWithJSON(f *testing.F) {
	addAll(f, replies...)
	f.Fuzz(func(t *testing.T, line []byte) {
		var plain, full stateReply
		if !plain.scanPlain(line) {
			return
		}
		err := json.Unmarshal(line, &full)
		if difference := cmp.Diff(full, plain, cmp.AllowUnexported(full), cmpopts.EquateEmpty()); err != nil || difference != "" || (full.Mask == nil) != (plain.Mask == nil) {
			t.Fatal(err, difference)
		}
	})
}

func FuzzOtherMessages(f *testing.F) {
	addAll(f, append(replies, `{"op":"reset","seed":1,"start":{"x":1},"mutants":["m"],"name":"c","args":[1]}`)...)
	f.Fuzz(func(t *testing.T, line []byte) {
		_, offerErr := DecodeOffer(line, 1)
		_, answerErr := DecodeAnswer(line, 1, []string{"x"})
		snapshot, snapshotErr := DecodeSnapshot(line, 1)
		for _, err := range []error{offerErr, answerErr, snapshotErr, DecodeEmpty(line, 1), DecodeRequest(line, new(Request))} {
			wantShowable(t, err)
		}
		if snapshotErr == nil {
			request, err := new(Encoder).Encode(Request{Op: OpRestore, Snapshot: snapshot})
			if err != nil || strings.Count(string(request), "\n") != 1 {
				t.Fatalf("the snapshot goes back as %q: %v", request, err)
			}
		}
	})
}

func TestAPlainStepAllocatesNothing(t *testing.T) {
	spec := &env.Spec{Observation: []env.Field{env.Unbounded("x")}, Actions: env.Actions{Names: []string{"a", "b"}}}
	var requests Encoder
	var request []byte
	decoder, state, reply := NewStateDecoder(spec), &env.NewStates(spec, 1)[0], []byte(`{"id":7,"observation":[0.25]}`)
	allocations := testing.AllocsPerRun(10, func() {
		request, _ = requests.Encode(StepRequest(spec, env.Action{Index: 1}))
		if err := decoder.DecodeStep(reply, 7, state); err != nil {
			t.Fatal(err)
		}
	})
	want, _ := json.Marshal(Request{Op: OpStep, ID: requests.ID, Action: 1})
	if allocations != 0 || string(request) != string(want)+"\n" {
		t.Errorf("%v allocations for %q", allocations, request)
	}
}
