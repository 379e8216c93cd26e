package config

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

const (
	flowWidth    = 72
	commentWidth = 76
)

// Marshal returns every setting in a struct, as YAML that decodes to an equal value.
func Marshal(value any) ([]byte, error) { return dump(value, false) }

// Commented is [Marshal] with each key's help and allowed words above it.
func Commented(value any) ([]byte, error) {
	data, err := dump(value, true)
	return topComment.ReplaceAll(data, []byte("$1\n$2")), err
}

// Plain is [Marshal] as data that is ready for JSON.
func Plain(value any) (map[string]any, error) {
	data, err := Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain map[string]any
	err = yaml.Load(data, &plain)
	return plain, err
}

var (
	topComment = regexp.MustCompile(`(?m)^([^#\n].*\n)(#)`)
	bareWord   = regexp.MustCompile(`^[A-Za-z/][\w./-]*$`)
	zeroUnits  = strings.NewReplacer("h0m0s", "h", "m0s", "m")
)

func dump(value any, comments bool) ([]byte, error) {
	root, err := encode(reflect.ValueOf(value), comments)
	if err != nil {
		return nil, err
	}
	return yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

func encode(v reflect.Value, comments bool) (*yaml.Node, error) {
	y := &yaml.Node{Kind: yaml.ScalarNode}
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		y.Value = "null"
	case v.Type() == valueType:
		return v.Interface().(Value).encode(), nil
	case kind == reflect.Pointer, kind == reflect.Interface:
		return encode(v.Elem(), comments)
	case kind == reflect.Struct, kind == reflect.Map:
		return encodeSection(v, comments)
	case kind == reflect.Slice, kind == reflect.Array:
		return encodeList(v, comments)
	case kind == reflect.String:
		return encodeString(v.String()), nil
	case kind == reflect.Bool:
		y.Value = strconv.FormatBool(v.Bool())
	case v.Type() == durationType:
		y.Value = zeroUnits.Replace(time.Duration(v.Int()).String())
	case v.CanInt():
		y.Value = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		y.Value = strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		y.Value = formatFloat(v.Float(), v.Type().Bits())
	default:
		return nil, fmt.Errorf("config: cannot write the type %s", v.Type())
	}
	return y, nil
}

// formatFloat puts a point before an exponent, since PyYAML takes 1e-05 for text.
func formatFloat(value float64, bits int) string {
	text := strconv.FormatFloat(value, 'g', -1, bits)
	if strings.Contains(text, ".") {
		return text
	}
	return strings.Replace(text, "e", ".0e", 1)
}

// encodeString quotes whatever some YAML reader could take for anything else.
func encodeString(text string) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if _, isBool := booleans[strings.ToLower(text)]; isBool || !bareWord.MatchString(text) {
		y.Style = yaml.DoubleQuotedStyle
	}
	return y
}

func encodeSection(v reflect.Value, comments bool) (*yaml.Node, error) {
	fields, _ := fieldsOf(v)
	if v.Kind() == reflect.Map {
		for _, name := range sortedKeys(v) {
			fields = append(fields, field{name: name, value: v.MapIndex(mapKey(v, name))})
		}
	}
	y := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		value, err := encode(f.value, comments)
		if err != nil {
			return nil, err
		}
		name := encodeString(f.name)
		if comments {
			name.HeadComment = comment(f.tag)
		}
		y.Content = append(y.Content, name, value)
	}
	return y, nil
}

func encodeList(v reflect.Value, comments bool) (*yaml.Node, error) {
	y := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range v.Len() {
		// The first item's comments explain them all.
		item, err := encode(v.Index(i), comments && i == 0)
		if err != nil {
			return nil, err
		}
		y.Content = append(y.Content, item)
	}
	if widthOnOneLine(y) <= flowWidth {
		y.Style = yaml.FlowStyle
	}
	return y, nil
}

func widthOnOneLine(y *yaml.Node) int {
	if y.Kind == yaml.MappingNode {
		return flowWidth + 1
	}
	width := len(y.Value) + len(", ")
	for _, item := range y.Content {
		width += widthOnOneLine(item)
	}
	return width
}

func comment(tag reflect.StructTag) string {
	text := tag.Get("help")
	if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
		text += " (" + series(words, "or") + ")"
	}
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < commentWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, "# "+word)
		}
	}
	return strings.Join(lines, "\n")
}
