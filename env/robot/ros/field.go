package ros

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// object is a decoded message.
type object = map[string]any

// field is a [Field] that is ready to read messages.
type field struct {
	Field
	source *source
	path   []segment
}

// segment is a key, an index or a slice. Negative positions count from the end.
type segment struct {
	key      string
	from, to int
	slice    bool
}

const toEnd = math.MaxInt

var (
	wholePath   = regexp.MustCompile(`^\w+(\.\w+|\[(-?\d{1,9}|(-?\d{1,9})?:(-?\d{1,9})?)\])+$`)
	pathSegment = regexp.MustCompile(`\w+|\[.*?\]`)
	reductions  = []string{"min", "max", "mean", "yaw"}
	errNull     = errors.New("is null, which is how rosbridge sends infinity and NaN; if_null says what stands for it")
)

func newField(written Field, sources map[string]*source) (*field, error) {
	if !wholePath.MatchString(written.Field) {
		return nil, setting.Errorf("field", "%q is not a source and a path, such as odom.pose.pose.position.x or scan.ranges[0:30]", written.Field)
	}
	parts := pathSegment.FindAllString(written.Field, -1)
	f := &field{Field: written, source: sources[parts[0]]}
	if f.source == nil {
		return nil, setting.Errorf("field", "there is no source %q; %s", parts[0], setting.Suggest(parts[0], slices.Sorted(maps.Keys(sources))))
	}
	if f.Reduce != "" && !slices.Contains(reductions, f.Reduce) {
		return nil, setting.Errorf("reduce", "%q is unknown; %s", f.Reduce, setting.Suggest(f.Reduce, reductions))
	}
	for _, part := range parts[1:] {
		f.path = append(f.path, newSegment(part))
	}
	return f, nil
}

func newSegment(text string) segment {
	if text[0] != '[' {
		return segment{key: text}
	}
	from, to, slice := strings.Cut(strings.Trim(text, "[]"), ":")
	s := segment{slice: slice, to: toEnd}
	s.from, _ = strconv.Atoi(from) // What is left out starts at 0.
	if to != "" {
		s.to, _ = strconv.Atoi(to)
	}
	return s
}

func (f *field) read(message object) (float64, error) {
	value, err := f.number(message)
	if err != nil {
		return 0, fmt.Errorf("%s (from %s) %w", f.Field.Field, f.source.name(), err)
	}
	if f.Scale != nil {
		value *= *f.Scale
	}
	return value + f.Offset, nil
}

func (f *field) number(message object) (float64, error) {
	found, err := follow(message, f.path)
	if err != nil {
		return 0, err
	}
	if f.Reduce == "yaw" {
		return f.yaw(found)
	}
	// A laser reports a beam that hit nothing as any range outside its own, often 0.
	low, high := math.Inf(-1), math.Inf(1)
	if least, ok := message["range_min"].(float64); ok && f.path[0].key == "ranges" {
		low = least
		if most, ok := message["range_max"].(float64); ok {
			high = most
		}
	}
	if f.Reduce == "" {
		return f.scalar(found, low, high)
	}
	items, ok := asList(found)
	if !ok || len(items) == 0 {
		return 0, fmt.Errorf("holds no list of numbers to take the %s of", f.Reduce)
	}
	least, most, sum := math.Inf(1), math.Inf(-1), 0.0
	for _, item := range items {
		value, err := f.scalar(item, low, high)
		if err != nil {
			return 0, err
		}
		least, most, sum = min(least, value), max(most, value), sum+value
	}
	switch f.Reduce {
	case "min":
		return least, nil
	case "max":
		return most, nil
	}
	return sum / float64(len(items)), nil
}

func (f *field) scalar(found any, low, high float64) (float64, error) {
	switch value := found.(type) {
	case nil:
		return f.orNull(errNull)
	case bool:
		if value {
			return 1, nil
		}
		return 0, nil
	case float64:
		if value < low || value > high {
			return f.orNull(errOutOfRange)
		}
		return value, nil
	case []any:
		return 0, errors.New("is a list; add an index such as [0], or reduce")
	case object:
		return 0, fmt.Errorf("is a message, with the fields %q", slices.Sorted(maps.Keys(value)))
	}
	return 0, errors.New("is text, not a number")
}

var errOutOfRange = errors.New("has a beam outside the laser's range_min and range_max; if_null says what stands for it")

func (f *field) orNull(problem error) (float64, error) {
	if f.IfNull == nil {
		return 0, problem
	}
	return *f.IfNull, nil
}

func (f *field) yaw(found any) (float64, error) {
	quaternion, _ := found.(object)
	var parts [4]float64
	for i, key := range [...]string{"x", "y", "z", "w"} {
		part, present := quaternion[key]
		if present && part == nil {
			return f.orNull(errNull)
		}
		if parts[i], present = part.(float64); !present {
			return 0, errors.New("is not a quaternion with x, y, z and w")
		}
	}
	if parts == [4]float64{} {
		return f.orNull(errors.New("is all zeros, which is no orientation"))
	}
	x, y, z, w := parts[0], parts[1], parts[2], parts[3]
	// This form holds for a quaternion of any length.
	return math.Atan2(2*(w*z+x*y), w*w+x*x-y*y-z*z), nil
}

// follow walks a path. What comes after a slice applies to each of its items.
func follow(value any, path []segment) (any, error) {
	if len(path) == 0 {
		return value, nil
	}
	s, rest := path[0], path[1:]
	if s.key != "" {
		fields, _ := value.(object)
		inner, ok := fields[s.key]
		if !ok {
			return nil, fmt.Errorf("has no field %q, only %q", s.key, slices.Sorted(maps.Keys(fields)))
		}
		return follow(inner, rest)
	}
	items, ok := asList(value)
	if !ok {
		return nil, errors.New("has an index on something that is no list")
	}
	from, to := s.bounds(len(items))
	if from < 0 || to < 0 || from >= len(items) || to > len(items) {
		return nil, fmt.Errorf("reaches outside a list of %d values", len(items))
	}
	if !s.slice {
		return follow(items[from], rest)
	}
	chosen := items[from:max(from, to)]
	if from > to {
		// A scan's front often lies on both sides of its first beam.
		chosen = slices.Concat(items[from:], items[:to])
	}
	picked := make([]any, len(chosen))
	for i, item := range chosen {
		var err error
		if picked[i], err = follow(item, rest); err != nil {
			return nil, err
		}
	}
	return picked, nil
}

func (s segment) bounds(length int) (from, to int) {
	from, to = s.from, s.to
	if from < 0 {
		from += length
	}
	if to == toEnd {
		to = length
	} else if to < 0 {
		to += length
	}
	return from, to
}

// asList also reads uint8[], which rosbridge sends as base64.
func asList(value any) ([]any, bool) {
	text, isText := value.(string)
	if !isText {
		items, ok := value.([]any)
		return items, ok
	}
	data, err := base64.StdEncoding.DecodeString(text)
	items := make([]any, len(data))
	for i, b := range data {
		items[i] = float64(b)
	}
	return items, err == nil
}
