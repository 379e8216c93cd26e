package cases

import (
	"bytes"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

// FuzzCase wants an error, or a case that gives only a system's own actions and is written the same way twice.
func FuzzCase(f *testing.F) {
	f.Add(`{"version":1,"seed":3,"failure":"fall","actions":[0,1],"action_names":{"1":"left"},"start":{"x":1},"exact":true,
		"trace":[{"observation":[1]},{"observation":[2],"system_action":"go"},{}],"labels":[["a"],[]],"fields":{"observation":["x"]}}`)
	f.Add(`{"version":1,"seed":0,"failure":"","actions":[[0.5]],"system":{"kind":"vacuum","size":[1,2]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parse([]byte(text))
		if err != nil {
			return
		}
		for _, actions := range []env.Actions{{Names: []string{"left", "right"}}, {Box: []env.Field{{Name: "push", Min: -1, Max: 1}}}} {
			spec := &env.Spec{Actions: actions, Observation: []env.Field{env.Unbounded("x")}, Failures: []env.FailureKind{{Name: "fall"}}}
			_ = c.TraceFits(spec)
			played, _ := c.ActionsFor(spec)
			for _, action := range played {
				if !actions.Has(action) {
					t.Fatalf("it plays %v", action)
				}
			}
		}
		var first, second bytes.Buffer
		if err := c.Write(&first); err != nil {
			t.Fatal(err)
		}
		if c, err = parse(first.Bytes()); err != nil || c.Write(&second) != nil || first.String() != second.String() {
			t.Fatalf("%s became %s, %v", &first, &second, err)
		}
	})
}
