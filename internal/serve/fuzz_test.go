package serve

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env/cars"
	"github.com/gauntlet/gauntlet/env/cartpole"
	"github.com/gauntlet/gauntlet/train"
)

// FuzzRequests holds that no request ends the game, and that each gets one JSON object for a reply.
func FuzzRequests(f *testing.F) {
	f.Add(`{"op":"hello","protocol":1,"id":"a"}
{"op":"reset","seed":7,"start":{"x":1}}
{"op":"reset","lanes":[0,1],"seeds":[7,null],"starts":[null,{}]}
{"op":"step","lanes":[1,0],"actions":[0,1]}
{"op":"snapshot","lane":1}
{"op":"restore","snapshot":"AAAA"}
{"op":"configure","mutants":["a"],"learning":true}
{"op":"step","action":[0.5],"id":{"a":[1]}}
{"op":"counts"}`, true)
	f.Add("{\"op\":\"reset\"}\n{\"op\":\"step\",\"action\":[0.5,0]}\n{\"op\":\"step\",\"action\":[null]}\n[]\n{\"op\":\"close\"}", false)
	f.Fuzz(func(t *testing.T, requests string, finite bool) {
		game := cartpole.New(2)
		if !finite {
			var err error
			if game, err = cars.New(cars.DefaultConfig(), 2); err != nil {
				t.Fatal(err)
			}
		}
		server := New(game, train.Options{Steps: 5}, true)
		for line := range strings.Lines(requests) {
			reply, err := server.answer(t.Context(), []byte(line))
			if err != nil || reply != nil && (bytes.Count(reply, []byte("\n")) != 1 || json.Unmarshal(reply, new(map[string]json.RawMessage)) != nil) {
				t.Fatalf("%q gets %q, %v", line, reply, err)
			}
		}
		if steps := server.Tally().Steps; steps > 5 {
			t.Errorf("%d steps were played", steps)
		}
	})
}
