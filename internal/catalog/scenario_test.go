package catalog

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

func courierProgram(t *testing.T, args ...string) scenarioOptions {
	options := defaultScenario()
	options.Model, options.Process = "courier", new(process.DefaultConfig())
	options.Process.Dir = filepath.Join("..", "..", "python", "examples", "courier")
	options.Process.Command = append([]string{peertest.Python(t)}, args...)
	return options
}

func playScenario(t *testing.T, options scenarioOptions) (*env.Spec, *env.Solo) {
	game, err := openScenario(t.Context(), options, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = game.Close() })
	return game.Spec(), env.NewSolo(game, 0)
}

func TestCourierProgramPlaysLikeTheModel(t *testing.T) {
	for _, fault := range []string{"none", "hasty", "resume"} {
		own := defaultScenario()
		own.Model, own.Fault = "courier", fault
		spec, model := playScenario(t, own)
		_, program := playScenario(t, courierProgram(t, "courier.py", fault))
		random, failures := env.NewRandom(1, "test"), 0
		for range 20 {
			want, wantErr := model.Reset(env.Start{})
			got, err := program.Reset(env.Start{})
			for {
				if err := errors.Join(wantErr, err); err != nil {
					t.Fatal(err)
				}
				if difference := env.Difference(spec, want, got, 0); difference != "" {
					t.Fatalf("with %s, %s", fault, difference)
				}
				if failures += len(got.Failures); got.End != env.Running {
					break
				}
				var action env.Action
				spec.Actions.Sample(want.Mask, random.Rand, &action)
				want, wantErr = model.Step(action)
				got, err = program.Step(action)
			}
		}
		if (failures == 0) != (fault == "none") {
			t.Errorf("%d failures with %s", failures, fault)
		}
	}
}

// troubled answers everything well but the call step, at which it runs a statement.
const troubled = `import json, sys
for line in sys.stdin:
    if json.loads(line).get("name") == "step": %s
    else: print('{"protocol":1,"version":"7","calls":["order","load","step"]}', flush=True)`

func TestTroubleWithAProgramIsNoFinding(t *testing.T) {
	for _, c := range []struct {
		statement, want string
		lost            bool
	}{
		{`sys.exit(4)`, "exit status 4", true},
		{`print('{"error":"no power"}', flush=True)`, "no power", true},
		{`print('driving', flush=True)`, "not a JSON object", false},
		{`print('{"speed":2}', flush=True)`, `belongs inside "values"`, false},
		{`print('{"values":{"sped":2}}', flush=True)`, "sped", false},
	} {
		options := courierProgram(t, "-c", fmt.Sprintf(troubled, c.statement))
		options.Process.Restarts = 1
		spec, solo := playScenario(t, options)
		if !strings.HasSuffix(spec.Version, "+7") {
			t.Errorf("the version is %q", spec.Version)
		}
		episode := func() error {
			state, err := solo.Reset(env.Start{})
			for err == nil && state.End == env.Running {
				state, err = solo.Step(env.Action{Index: slices.Index(state.Mask, true)})
			}
			return err
		}
		if err := episode(); err == nil || errors.Is(err, env.ErrLost) != c.lost || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v", c.statement, err)
		}
		if err := episode(); c.lost && (err == nil || !strings.Contains(err.Error(), "no restarts are left")) {
			t.Errorf("after a restart, %s gave %v", c.statement, err)
		}
	}
}

func TestConnectorsRefuseWhatTheyWouldIgnore(t *testing.T) {
	for key, change := range map[string]func(*scenarioOptions){
		"fault":  func(o *scenarioOptions) { o.Fault, o.Manual, o.Process = "drop", false, new(process.DefaultConfig()) },
		"manual": func(o *scenarioOptions) { o.Process = new(process.DefaultConfig()) },
		"lanes":  func(*scenarioOptions) {},
	} {
		options := defaultScenario()
		options.Model, options.Manual = "courier", true
		change(&options)
		if _, err := openScenario(t.Context(), options, 2); err == nil || !strings.HasPrefix(err.Error(), key+":") {
			t.Errorf("want an error about %s, got %v", key, err)
		}
	}
}
