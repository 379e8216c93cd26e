package ros

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// values says what the placeholders of a message stand for.
type values = map[string]float64

// placeholder is a place in a message for a number of the action, or for the quaternion
// that has it as its yaw.
type placeholder struct {
	name          string
	scale, offset float64
	quaternion    bool
}

const decimal = `(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,2})?`

var (
	fieldName      = regexp.MustCompile(`^[A-Za-z]\w*$`)
	plainNumber    = regexp.MustCompile(`^[-+]?` + decimal + `$`)
	commaNumber    = regexp.MustCompile(`^[-+]?\d+,\d+$`)
	linearForm     = regexp.MustCompile(`^\$(\w+)(?:\*(-?` + decimal + `))?([-+]` + decimal + `)?$`)
	quaternionForm = regexp.MustCompile(`^quaternion\((.*)\)$`)
)

// templates reads messages whose placeholders must be among known, and notes those in use.
type templates struct {
	known []string
	used  map[string]bool
}

func (t templates) message(written config.Value) (object, error) {
	if written.IsEmpty() {
		return object{}, nil
	}
	parsed, err := t.parse("message", written)
	message, ok := parsed.(object)
	if err == nil && !ok {
		err = setting.Errorf("message", "needs the fields of the message, as in {data: true}")
	}
	return message, err
}

func (t templates) parse(key string, written config.Value) (any, error) {
	if text, ok := written.Text(); ok {
		return t.scalar(key, text)
	}
	if items, err := written.Items(key); err == nil {
		list := make([]any, len(items))
		for i, item := range items {
			if list[i], err = t.parse(setting.Join(key, strconv.Itoa(i)), item); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	switch text := written.String(); {
	case text == "[]":
		return []any{}, nil
	case written.IsEmpty() && text != "{}":
		return nil, setting.Errorf(key, "has no value; give it one, or remove it")
	}
	entries, err := written.Entries(key)
	message := object{}
	for _, entry := range entries {
		inner := setting.Join(key, entry.Key)
		if !fieldName.MatchString(entry.Key) {
			return nil, setting.Errorf(inner, "is no name of a field; nest them, as in {linear: {x: 0.1}}")
		}
		if message[entry.Key], err = t.parse(inner, entry.Value); err != nil {
			return nil, err
		}
	}
	return message, err
}

// scalar goes by looks, since the types of a message's fields are known to ROS alone.
func (t templates) scalar(key, text string) (any, error) {
	if literal, ok := strings.CutPrefix(text, "text:"); ok {
		return literal, nil
	}
	if match := quaternionForm.FindStringSubmatch(text); match != nil {
		switch yaw, err := t.scalar(key, match[1]); yaw := yaw.(type) {
		case float64:
			return placeholder{offset: yaw, quaternion: true}, nil
		case placeholder:
			yaw.quaternion = true
			return yaw, nil
		default:
			return nil, cmp.Or(err, setting.Errorf(key, "needs a yaw in radians, as in quaternion(1.57) or quaternion($yaw)"))
		}
	}
	switch {
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true"), nil
	case plainNumber.MatchString(text):
		return strconv.ParseFloat(text, 64)
	case commaNumber.MatchString(text):
		return nil, setting.Errorf(key, "write %q with a decimal point", text)
	case !strings.HasPrefix(text, "$"):
		return text, nil
	}
	match := linearForm.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if match == nil {
		return nil, setting.Errorf(key, "%q is not of the form $name or $name*2+1", text)
	}
	p := placeholder{name: match[1]}
	if !slices.Contains(t.known, p.name) {
		return nil, setting.Errorf(key, "$%s has no value here; %s", p.name, setting.Suggest(p.name, t.known))
	}
	t.used[p.name] = true
	// The pattern admits only numbers that parse.
	p.scale, _ = strconv.ParseFloat(cmp.Or(match[2], "1"), 64)
	p.offset, _ = strconv.ParseFloat(cmp.Or(match[3], "0"), 64)
	return p, nil
}

// fill returns a copy of a parsed message with numbers for its placeholders.
func fill(template any, with values) any {
	switch template := template.(type) {
	case object:
		message := make(object, len(template))
		for key, inner := range template {
			message[key] = fill(inner, with)
		}
		return message
	case []any:
		list := make([]any, len(template))
		for i, inner := range template {
			list[i] = fill(inner, with)
		}
		return list
	case placeholder:
		value := with[template.name]*template.scale + template.offset
		if template.quaternion {
			sin, cos := math.Sincos(value / 2)
			return object{"x": 0, "y": 0, "z": sin, "w": cos}
		}
		return value
	}
	return template
}
