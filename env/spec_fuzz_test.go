package env_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func FuzzSpec(f *testing.F) {
	f.Add(`{"name":"a","observation":[{"name":"x","min":0}],"measurements":[{"name":"m"}],"margin":"m","derived":1,"budgeted":false,
		"actions":{"names":["f","r"],"features":[[1],[2]],"probabilities":[1,0]},"failures":[{"name":"k","risk":1}],"labels":["unsolvable"],
		"faults":[{"action":"f","repair":"r"}],"needs":[{"name":"n","providers":[["f"]]}]}`)
	f.Add(`{"name":"b","observation":[{"name":"x"}],"actions":{"box":[{"name":"p","min":-1,"max":1}],"rest":[0]},"start":[{"name":"s","min":0,"max":2,"whole":true}]}`)
	f.Add(`{"name":"c","observation":[{"name":"x"}],"actions":{"names":["a"]},"derived":3}`)
	f.Add(`{"name":"d","observation":[{"name":"x"}],"actions":{"names":["a"]},"start":[{"name":"s","min":-1e308,"max":1e308}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var spec, again env.Spec
		if json.Unmarshal([]byte(text), &spec) != nil {
			return
		}
		if err := spec.Validate(); err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("the error has several lines: %q", err)
			}
			return
		}
		written, err := json.Marshal(&spec)
		if err != nil || json.Unmarshal(written, &again) != nil || again.Validate() != nil || spec.Fits(&again) != nil {
			t.Fatalf("%s did not survive being written: %v", written, err)
		}
		state, action := &env.NewStates(&spec, 1)[0], &env.NewActions(&spec, 1)[0]
		spec.Actions.SampleNominal(state, env.NewRandom(1, "").Rand, action)
		if err := state.CheckStart(&spec); err != nil || !spec.Actions.Has(*action) || spec.Derived < 0 || spec.Derived > len(spec.Measurements) {
			t.Errorf("%s is accepted, with the action %v: %v", written, action, err)
		}
	})
}
