package ros

import (
	"math"
	"testing"
)

func TestMistakesInAConfig(t *testing.T) {
	for change, want := range map[string]string{
		"step.0.message={linear: {x: $speed, y: $turn}}":        "step.0.message.linear: is no field of this type",
		"step.0.message={twist.linear.x: $speed}":               "nest them",
		"step.0.message.twist.linear.x=fast":                    "needs a number",
		"step.0.message.twist.linear.x=0,1":                     "decimal point",
		"step.0.message.twist.linear.x=$sped":                   `did you mean "speed"`,
		"step.0.message.twist.linear.x=0":                       "box: no message uses $speed",
		"step.0.message.twist.linear.x=null":                    "has no value",
		"step.0.publish=cmd_vel":                                "not a full ROS name",
		"step.0.type=Twist":                                     "needs a package and a type",
		"step.0.type=my_msgs/Wheels":                            "stop: is required",
		"step.0.call=/go":                                       "exactly one of",
		"stop=[{wait: 1s}]":                                     "may only publish and call",
		"stop=[{publish: /cmd_vel, type: geometry_msgs/Twist}]": "elsewhere",
		"actions=[{name: go}]":                                  "either actions",
		"reset=[]":                                              "no message uses $start_x",
		"observation.0.field=odm.x":                             `did you mean "odom"`,
		"observation.0.field=odom":                              "not a source and a path",
		"observation.0.reduce=minimum":                          "choose from min",
		"failures.0.field=goal.aborted":                         "no source",
		"failures.0.above=1":                                    "write two failures",
		"sources.spare={topic: /spare, type: std_msgs/Bool}":    "no field reads it",
		"sources.spare={topic: /odom, type: nav_msgs/Odometry}": "read twice",
		"sources.spare={service: /undock}":                      "add read_only: true",
		"margin=gaps":                                           "not among the measurements",
	} {
		_, err := newPlan(example(t, 2, change))
		wantError(t, err, want)
	}
}

func TestAddressesThatWouldLeakASecret(t *testing.T) {
	for address, want := range map[string]string{
		"http://robot.invalid": "such as ws://", "wss://a:b@robot.invalid": "no credentials", "wss://robot.invalid?token=b": "no ? or #", "ws://robot.invalid": "use wss://",
	} {
		_, err := dialOptions(Config{URL: address, TokenEnv: "ROS_SECRET"})
		wantError(t, err, want)
	}
}

func TestFields(t *testing.T) {
	in, err := decode([]byte(`{"msg":{"list":[4,1,2,3],"bytes":"AAf/","poses":[{"x":1},{"x":5}],"hole":null,"wild":[NaN,-Infinity],
		"text":"NaN!","q":{"x":0,"y":0,"z":-1,"w":1},"none":{"x":0,"y":0,"z":0,"w":0},"range_min":0.1,"range_max":9,"ranges":[0,2,null]}}`))
	check(t, err)
	read := func(written Field) (float64, error) {
		f, err := newField(written, map[string]*source{"s": {}})
		check(t, err)
		return f.read(in.Msg.(object))
	}
	for want, written := range map[float64]Field{
		3:            {Field: "s.list[-1]"},
		1:            {Field: "s.list", Reduce: "min"},
		1.5:          {Field: "s.list[1:-1]", Reduce: "mean"},
		3.5:          {Field: "s.list[-1:1]", Reduce: "mean"},
		255:          {Field: "s.bytes[2]"},
		5:            {Field: "s.poses[:].x", Reduce: "max"},
		41:           {Field: "s.list[0]", Scale: new(10.0), Offset: 1},
		2:            {Field: "s.ranges", Reduce: "min", IfNull: new(9.0)},
		7:            {Field: "s.wild[1]", IfNull: new(7.0)},
		-math.Pi / 2: {Field: "s.q", Reduce: "yaw"},
	} {
		got, err := read(written)
		check(t, err)
		equal(t, got, want)
	}
	for path, want := range map[string]string{
		"s.hole": "is null", "s.wild[0]": "is null", "s.ranges[0]": "outside the laser's", "s.text": "is text",
		"s.list": "is a list", "s.q": "is a message", "s.list[-5]": "outside a list", "s.q[0]": "no list",
	} {
		_, err := read(Field{Field: path})
		wantError(t, err, want)
	}
	_, err = read(Field{Field: "s.none", Reduce: "yaw"})
	wantError(t, err, "no orientation")
}

func TestPlaceholders(t *testing.T) {
	for text, want := range map[string]any{
		"$a * -2 + 1": -5.0, "$a-.5": 2.5, "1e-3": 0.001, "map": "map", "text:$a": "$a",
		"quaternion($a*0.5)": object{"x": 0, "y": 0, "z": math.Sin(0.75), "w": math.Cos(0.75)},
	} {
		parsed, err := templates{[]string{"a"}, map[string]bool{}}.scalar("", text)
		check(t, err)
		equal(t, fill(parsed, values{"a": 3}), want)
	}
}
