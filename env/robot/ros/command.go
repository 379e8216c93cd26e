package ros

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// command is a [Command] with its type spelt for the version of ROS and its message parsed.
type command struct {
	Command
	template object
}

const (
	twist        = "geometry_msgs/Twist"
	twistStamped = "geometry_msgs/TwistStamped"
)

var (
	graphName = regexp.MustCompile(`^(/[A-Za-z_]\w*)+$`)
	typeName  = regexp.MustCompile(`^(\w+)/(?:(?:msg|action)/)?(\w+)$`)

	zeroVector = object{"x": 0.0, "y": 0.0, "z": 0.0}
	zeroTwist  = object{"linear": zeroVector, "angular": zeroVector}
	// standstill has the message that stops each type of velocity. rosbridge stamps an empty header.
	standstill = map[string]object{twist: zeroTwist, twistStamped: {"header": object{}, "twist": zeroTwist}}
)

func checkName(key, name string) error {
	if !graphName.MatchString(name) {
		return setting.Errorf(key, "%q is not a full ROS name, such as /cmd_vel", name)
	}
	return nil
}

// shortType drops the middle of pkg/msg/Type.
func shortType(written string) string { return typeName.ReplaceAllString(written, "$1/$2") }

// spell writes a type as this version of ROS wants it. The kind is msg or action.
func (p *plan) spell(written, kind string) (string, error) {
	switch {
	case !typeName.MatchString(written):
		return "", setting.Errorf("type", "needs a package and a type, such as geometry_msgs/Twist, not %q", written)
	case p.ROS == 2:
		return typeName.ReplaceAllString(written, "$1/"+kind+"/$2"), nil
	case kind == "action":
		return strings.TrimSuffix(shortType(written), "Action"), nil
	}
	return shortType(written), nil
}

func (p *plan) commands(key string, written []Command, t templates) ([]command, error) {
	commands := make([]command, len(written))
	for i, one := range written {
		commands[i].Command = one
		if err := p.prepare(&commands[i], t); err != nil {
			return nil, setting.Under(setting.Join(key, strconv.Itoa(i)), err)
		}
	}
	return commands, nil
}

func (p *plan) prepare(c *command, t templates) (err error) {
	given := slices.DeleteFunc([]bool{c.Publish != "", c.Call != "", c.Goal != "", c.Wait != 0}, func(set bool) bool { return !set })
	if len(given) != 1 {
		return setting.Errorf("", "needs exactly one of publish, call, goal and wait")
	}
	if c.template, err = t.message(c.Message); err != nil {
		return err
	}
	switch {
	case c.Publish != "":
		return p.preparePublish(c)
	case c.Goal != "":
		return p.prepareGoal(c)
	case c.Type != "":
		return setting.Errorf("type", "only publish and goal take a type")
	case c.Call != "":
		p.called[c.Call] = true
		return checkName("call", c.Call)
	case !c.Message.IsEmpty():
		return setting.Errorf("message", "wait takes no message")
	}
	return nil
}

func (p *plan) preparePublish(c *command) (err error) {
	if c.Type, err = p.spell(c.Type, "msg"); err != nil {
		return err
	}
	if zero, ok := standstill[shortType(c.Type)]; ok {
		if err := checkShape("message", c.template, zero); err != nil {
			return err
		}
		if header, stamped := zero["header"]; stamped && c.template["header"] == nil {
			c.template["header"] = header
		}
	}
	return cmp.Or(checkName("publish", c.Publish), declare(p.published, c.Publish, c.Type))
}

func (p *plan) prepareGoal(c *command) (err error) {
	if c.Type, err = p.spell(c.Type, "action"); err != nil {
		return err
	}
	if p.ROS == 1 {
		p.published[c.Goal+"/goal"], p.published[c.Goal+"/cancel"] = c.Type+"ActionGoal", "actionlib_msgs/GoalID"
		p.subscribed[c.Goal+"/result"] = c.Type + "ActionResult"
	}
	return cmp.Or(checkName("goal", c.Goal), declare(p.servers, c.Goal, c.Type))
}

func declare(types map[string]string, name, kind string) error {
	if earlier, ok := types[name]; ok && earlier != kind {
		return setting.Errorf("type", "%s has the type %s elsewhere", name, earlier)
	}
	types[name] = kind
	return nil
}

// checkShape catches a wrong field of a velocity, which rosbridge would drop without a word.
func checkShape(key string, template, shape any) error {
	want, nested := shape.(object)
	got, isMessage := template.(object)
	if !nested {
		_, isNumber := template.(float64)
		if p, ok := template.(placeholder); isNumber || ok && !p.quaternion {
			return nil
		}
		return setting.Errorf(key, "needs a number or a $name")
	}
	names := slices.Sorted(maps.Keys(want))
	if !isMessage {
		return setting.Errorf(key, "needs fields of its own, as in {%s: ...}", append(names, "frame_id")[0])
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if len(want) == 0 {
			break
		}
		if want[name] == nil {
			return setting.Errorf(setting.Join(key, name), "is no field of this type; %s", setting.Suggest(name, names))
		}
		if err := checkShape(setting.Join(key, name), got[name], want[name]); err != nil {
			return err
		}
	}
	return nil
}
