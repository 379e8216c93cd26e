package ros

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/config"
)

func wantOneLine(t *testing.T, err error) {
	if t.Helper(); err != nil && strings.Contains(err.Error(), "\n") {
		t.Fatalf("the error is %q", err)
	}
}

// The link here has no connection, and is handed each message twice, since it doubts a topic's first.
func FuzzMessage(f *testing.F) {
	f.Add(`{"op":"publish","topic":"/scan","msg":{"range_min":0.1,"range_max":3,"ranges":[1,null,NaN,0],"data":"AAf/"}}`, "scan.ranges[-1:2]", "mean")
	f.Add(`{"op":"publish","topic":"/scan","msg":{"header":{"stamp":{"secs":0}},"ranges":[1],"p":[{"q":{"x":0,"y":0,"z":1,"w":1}}]}}`, "scan.p[0].q", "yaw")
	f.Add(`{"op":"publish","topic":"/move_base/result","msg":{"status":{"goal_id":{"id":"ours"},"status":3}}}`, "scan.a[:][:]", "")
	f.Add(`{"op":"status","level":"error","msg":"no"}`, "scan.data", "max")
	c := example(f, 1, "observation=[{name: x, field: 'scan.ranges[0]'}]", "sources={scan: {topic: /scan, type: a/B}, bumper: {topic: /bumper, type: a/C, on_change: true}}")
	delete(c.Sources, "odom")
	f.Fuzz(func(t *testing.T, message, path, reduce string) {
		c.Observation[0].Field = Field{Field: path, Reduce: reduce}
		p, err := newPlan(c)
		if wantOneLine(t, err); err != nil {
			return
		}
		l := newLink(p)
		l.goals["ours"] = &goal{done: make(chan struct{})}
		for range 2 {
			in, err := decode([]byte(message))
			if wantOneLine(t, err); err != nil {
				return
			}
			l.handle(in)
		}
		wantOneLine(t, l.read(robot.NewReading(l.Spec())))
	})
}

func FuzzTemplate(f *testing.F) {
	f.Add(`message: {a: $x*-2+.5, b: [text:7, true, {q: quaternion($x)}], c: {}, d: "0,1"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var file struct {
			Message config.Value `yaml:"message"`
		}
		document, err := config.Parse("robot.yaml", ".", []byte(text))
		if err != nil || document.Decode(&file, nil) != nil {
			return
		}
		template, err := templates{[]string{"x"}, map[string]bool{}}.message(file.Message)
		if wantOneLine(t, err); err == nil {
			_, err = json.Marshal(fill(template, values{"x": 1}))
			check(t, err)
		}
	})
}
