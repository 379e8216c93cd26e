package process_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
)

const extras = `,"labels":["wet","dark"],"system_actions":["wait","turn"],"signals":["speed"],"rewarded":true`

func TestInvalidHello(t *testing.T) {
	for rule, want := range map[string]string{
		"hello=say Loading...":                                `"Loading..." is not a JSON object`,
		`hello=say {"protocol":2,"name":{}}`:                  `protocol version "2"`,
		"hello=say {" + declarations + "}":                    `lacks "protocol":1`,
		hello(`,"id":9`):                                      `id "9"`,
		hello(`,"margin":"room"`):                             `margin "room"`,
		hello(`,"observation":["x"]`):                         `"observation" has a JSON string where an object belongs`,
		hello(`,"observation":[{"name":"x","min":NaN}]`):      `"observation.min" has a JSON string where a number belongs`,
		hello(`,"actions":["left"]`):                          `"actions" has a JSON array where an object belongs`,
		hello(`,"failures":[{"name":"fell","risk":0}]`):       "risk 0",
		hello(`,"horizon":2.5`):                               "whole number",
		hello(`,"labels":["\u001b[2J"]`):                      "control character",
		hello(`,"actions":{"names":[],"box":[{"name":"f"}]}`): "both a min and a max",
	} {
		_, err := process.Open(t.Context(), fake(t, rule), 1)
		wantLine(t, err, "reply to hello is invalid", want)
	}
}

func TestBreachIsAnErrorAtOnceAndForGood(t *testing.T) {
	for rule, want := range map[string]string{
		"step=say \x1b[2Jinfo: moved":                                  `"\x1b[2Jinfo: moved" is not a JSON object`,
		"step=say " + strings.Repeat("é", 5000):                        `éé..." is not a JSON object`,
		"step=say 42":                                                  `"42" is not a JSON object`,
		"step=say null":                                                `"null" is not a JSON object`,
		"step=flood":                                                   "limit of 64 MiB",
		`step=say {"debug":1}`:                                         "`{\"debug\":1}` has no observation",
		`step=say {"observation":[1,2]}`:                               "measurements has 0 values, but the system declared 1",
		step(`,"observation":[1]`):                                     "observation has 1 values, but the system declared 2",
		step(`,"observation":7`):                                       `"observation" has a JSON number where a list belongs`,
		step(`,"observation":[1,NaN]`):                                 `observation field "y" is NaN`,
		step(`,"observation":[-nan,1]`):                                `observation field "x" is -nan`,
		step(`,"observation":[null,1]`):                                `observation field "x" is null`,
		step(`,"observation":[1,"2"]`):                                 `observation field "y" is`,
		step(`,"observation":[1e999,1]`):                               `observation field "x" is "1e999"`,
		step(`,"observation":[1e31,1]`):                                `observation field "x" is 1e+31`,
		step(`,"measurements":[-Infinity]`):                            `measurements field "gap" is -Infinity`,
		step(`,"mask":[]`):                                             "the mask has 0 entries",
		step(`,"mask":[true,true,true]`):                               "the mask has 3 entries",
		step(`,"mask":[1,2]`):                                          `action "right" is "2"`,
		step(`,"mask":[0,0]`):                                          "allows no action",
		step(`,"terminated":"yes"`):                                    "terminated is",
		step(`,"failure":"fel"`):                                       `failure "fel" was not declared in hello; did you mean "fell"?`,
		step(`,"failures":["fell"]`):                                   `"failures" has a JSON string where an object belongs`,
		step(`,"labels":["dry"]`):                                      `label "dry" was not declared`,
		step(`,"system_action":"jump"`):                                `system action "jump" was not declared`,
		step(`,"signals":[[0.1]]`):                                     "needs a time and 1 more",
		step(`,"signals":[[0.1,NaN]]`):                                 `signals field "speed" is NaN`,
		step(`,"reward":NaN`):                                          "the reward is NaN",
		step(`,"id":2`):                                                `id "2", but the request had id 3`,
		step(`,"id":2,"error":"an answer to something else entirely"`): "the request had id 3",
	} {
		game := open(t, fake(t, hello(extras), rule), 1)
		_, err := game.firstStep(unlucky)
		wantLine(t, err, "reply to step is invalid", want)
		wantLine(t, game.reset(lucky), want)
	}
}

func TestHonestSteps(t *testing.T) {
	fails := func(kind int, signature string) func(*env.State) {
		return func(s *env.State) { s.Fail(kind, signature) }
	}
	plain := func(*env.State) {}
	for _, test := range []struct {
		declared, rule string
		change         func(*env.State)
	}{
		{"", "step=say \r\n \n\ufeff{" + view + "}\r", plain},
		{"", step(`,"id":3.0,"mood":{"level":NaN},"note":"NaN"`), plain},
		{"", step(`,"id":null,"error":null,"mask":null,"failure":null,"failures":null,"terminated":null`), plain},
		{"", step(`,"error":"","failure":"","signature":"","truncated":0`), plain},
		{"", step(`,"reward":"high","labels":3,"signals":{},"system_action":4`), plain},
		{"", step(`,"observation":[true, 2.0e0 ]`), plain},
		{"", step(`,"mask":[0,1]`), func(s *env.State) { s.Mask[0] = false }},
		{"", step(`,"truncated":true,"mask":[false,false]`), func(s *env.State) { s.End, s.Mask = env.Truncated, []bool{false, false} }},
		{"", step(`,"terminated":1,"truncated":true`), func(s *env.State) { s.End = env.Terminated }},
		{`,"horizon":1`, step(""), func(s *env.State) { s.End = env.Truncated }},
		{"", step(`,"failure":"stuck"`), fails(1, "")},
		{"", step(`,"failure":"fell","signature":7`), fails(0, "7")},
		{"", step(`,"failure":"fell","signature":[1, {"b":2,"a":"x"}]`), fails(0, `[1,{"a":"x","b":2}]`)},
		{"", step(`,"failure":"fell","signature":"a\n\u001b[2J"`), fails(0, `a \x1b[2J`)},
		{"", step(`,"failure":"fell","failures":[{"name":"fell"},{"name":"stuck","signature":"mud"}]`), func(s *env.State) {
			s.Failures = []env.Failure{{Kind: 0}, {Kind: 1, Signature: "mud"}}
		}},
		{extras, step(`,"reward":-2,"labels":["dark"],"system_action":"turn","signals":[[0.1,5],[0.2,6]]`), func(s *env.State) {
			s.Reward, s.Labels, s.SystemAction, s.Signals = -2, []int{1}, 1, []float64{0.1, 5, 0.2, 6}
		}},
	} {
		game := open(t, fake(t, hello(test.declared), test.rule), 1)
		got, err := game.firstStep(unlucky)
		must(t, err)
		want := &env.NewStates(game.Spec(), 1)[0]
		want.Observation, want.Measurements = []float64{1, 2}, []float64{3}
		test.change(want)
		if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
			t.Errorf("%s:\n%s", test.rule, difference)
		}
	}
}

func TestHelloWithEveryPart(t *testing.T) {
	game := open(t, fake(t, "hello=say \ufeff"+`{"protocol":1.0,"name":"inf","version":1.50,"horizon":30.0,"vendor":[],`+
		`"observation":[{"name":"x","min":0,"max":Infinity},{"name":"y","min":null}],"measurements":null,"margin":null,`+
		`"actions":{"names":["a","b"],"features":[[-1],[1]],"probabilities":[0.9,0.1],"costs":[0,2],"box":null},`+
		`"failures":[{"name":"fell"},{"name":"hit","risk":3}],"snapshots":true,`+
		`"start":[{"name":"x","min":1,"max":2,"controllable":true}]`+extras+`}`), 1)
	x := env.Unbounded("x")
	x.Min = 0
	want := &env.Spec{
		Name: "inf", Version: "1.50", Horizon: 30, Observation: []env.Field{x, env.Unbounded("y")},
		Actions: env.Actions{
			Names: []string{"a", "b"}, Features: [][]float64{{-1}, {1}},
			Probabilities: []float64{0.9, 0.1}, Costs: []float64{0, 2},
		},
		Failures: []env.FailureKind{{Name: "fell", Risk: 1}, {Name: "hit", Risk: 3}},
		Start:    []env.StartField{{Name: "x", Min: 1, Max: 2, Controllable: true}},
		Labels:   []string{"wet", "dark"}, SystemActions: []string{"wait", "turn"}, Signals: []string{"speed"},
		Rewarded: true, Snapshots: true,
	}
	if difference := cmp.Diff(want, game.Spec()); difference != "" {
		t.Error(difference)
	}
}

func TestNamesMayHoldJoinedEmoji(t *testing.T) {
	if got := open(t, fake(t, hello(`,"labels":["👩\u200d🔧"]`)), 1).Spec().Labels[0]; got != "👩\u200d🔧" {
		t.Errorf("the label is %q", got)
	}
}

func TestRequests(t *testing.T) {
	echo := "=log-request; say {" + view + "}"
	box := hello(`,"actions":{"names":null,"box":[{"name":"push","min":-1,"max":1}]}`)
	game := open(t, fake(t, box, "reset"+echo, "step"+echo, "close=log-request"), 1)
	game.starts[0].Values, game.actions[0].Vector[0] = map[string]float64{"x": 1.5}, -0.25
	_, err := game.firstStep(unlucky)
	must(t, err)
	must(t, game.Close())
	want := `{"op":"reset","id":2,"seed":13,"start":{"x":1.5}}
{"op":"step","id":3,"action":[-0.25]}
{"op":"close","id":4}
`
	if got := game.Log(0); got != want {
		t.Errorf("the system received\n%s", got)
	}
}
