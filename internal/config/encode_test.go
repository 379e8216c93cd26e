package config_test

import (
	"encoding/json"
	"flag"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/gauntlet/gauntlet/internal/config"
)

func TestCommented(t *testing.T) {
	value := mustRead(t, inGrid+"  routes: [[[0, 1]]]\ntester: dqn\ntime_limit: 5400")
	const want = `# The system under test.
system:
  kind: grid
  width: 8
  wrap: false
  slip: null
  routes: [[[0, 1]]]
  lanes: 0
  signature:
    x: 1
tester:
  kind: dqn
  rate: 0.01
  hidden: [64, 64]
  # What training minimises. (huber or squared)
  loss: huber

# The budget.
steps: 100
seed: 0
time_limit: 1h30m
checkpoint:
  keep: 0
`
	got, err := config.Commented(value)
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if back := mustRead(t, want); !reflect.DeepEqual(back, value) {
		t.Errorf("read back %+v, want %+v", back, value)
	}
}

func TestWrittenConfigsReadBack(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	asJSON := func(value any) ([]byte, error) {
		plain, err := config.Plain(value)
		if err != nil {
			return nil, err
		}
		return json.Marshal(plain)
	}
	rapid.Check(t, func(t *rapid.T) {
		want := drawRun(t)
		for _, write := range []func(any) ([]byte, error){config.Marshal, config.Commented, asJSON} {
			data, err := write(want)
			if err != nil {
				t.Fatal(err)
			}
			got, err := read(string(data))
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.AllowUnexported(dfp{})); err != nil || diff != "" {
				t.Fatalf("%v\n%s\n%s", err, diff, data)
			}
		}
	})
}

func drawRun(t *rapid.T) run {
	text := rapid.OneOf(
		// A dot or drive letter before a tab would be refused as a mangled Windows path.
		rapid.StringMatching(`[ -~]{0,8}|[a -#é“\n\t\x{a0}😀]{0,8}`),
		rapid.SampledFrom([]string{"null", "~", "no", "True", "010", "1e4", "<<", "2020-01-01", "a: b", "1,000"}),
	)
	goals := rapid.Custom(func(t *rapid.T) goal {
		bounds := rapid.Map(text, func(s string) [2]string { return [2]string{s, "0.50"} })
		return goal{text.Draw(t, "measurement"), rapid.MapOfN(text, bounds, 0, 2).Draw(t, "inside"), rapid.Float64().Draw(t, "weight")}
	})
	r := run{Steps: rapid.Int64Min(1).Draw(t, "steps"), Seed: rapid.Int64().Draw(t, "seed"), TimeLimit: time.Duration(rapid.Int64().Draw(t, "limit"))}
	r.Tester = config.Choice{Kind: "dfp", Options: &dfp{learner{Hidden: rapid.SliceOf(rapid.Int()).Draw(t, "hidden")}, rapid.SliceOfN(goals, 0, 3).Draw(t, "goal")}}
	r.System.Signature = rapid.MapOf(text, rapid.Float64()).Draw(t, "signature")
	r.System.Choice = rapid.SampledFrom([]config.Choice{
		{Kind: "process", Options: &process{Command: rapid.SliceOf(text).Draw(t, "command"), Dir: "/a b"}},
		{Kind: "grid", Options: &grid{Slip: rapid.Ptr(rapid.Float32(), true).Draw(t, "slip"), Routes: rapid.Make[[][][2]int]().Draw(t, "routes")}},
	}).Draw(t, "system")
	return r
}
