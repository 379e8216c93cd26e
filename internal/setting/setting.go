// Package setting checks config structs against their tags, so that a limit is
// stated once and holds for config files and Go callers alike.
//
//	yaml:"name"     the key
//	help:"text"     one line for a commented config
//	min:"1"         the least value; above:"0" excludes the bound
//	max:"10"        the greatest value
//	oneof:"a b"     the allowed words
//	path:"true"     a file or folder, relative to the config's folder;
//	                path:"a b" also accepts those names as they are
//	bare:"true"     on a section's first key: its value may stand for the section
//
// Limits on a list or a map apply to each of its values. Limits on a duration
// are in seconds.
package setting

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Range is a lowest and a highest value. A config may write one number for both.
type Range [2]int

// Span is a [Range] of real numbers.
type Span [2]float64

// Ordered blames a [Range] or a [Span] whose ends are the wrong way round.
func Ordered[T ~[2]N, N int | float64](key string, bounds T) error {
	if bounds[0] > bounds[1] {
		return Errorf(key, "runs from %v down to %v; put the lower first", bounds[0], bounds[1])
	}
	return nil
}

// Error blames one setting. Key is a dotted path, with list positions from 0.
type Error struct {
	Key, Problem string
}

func (e *Error) Error() string { return e.Key + ": " + e.Problem }

// Errorf returns an [Error].
func Errorf(key, format string, args ...any) error {
	return &Error{Key: key, Problem: fmt.Sprintf(format, args...)}
}

// Join returns the dotted key of a name inside a section. Either may be empty.
func Join(section, name string) string {
	if section == "" || name == "" {
		return section + name
	}
	return section + "." + name
}

// Under puts the key of an [Error] inside a section. Other errors pass unchanged.
func Under(section string, err error) error {
	if blamed, ok := errors.AsType[*Error](err); ok {
		return &Error{Key: Join(section, blamed.Key), Problem: blamed.Problem}
	}
	return err
}

// Key returns a struct field's key, which is empty for an embedded struct whose
// keys stand beside its parent's.
func Key(field reflect.StructField) string { return tagName(field, "yaml") }

// JSONKey is [Key] for JSON.
func JSONKey(field reflect.StructField) string { return tagName(field, "json") }

func tagName(field reflect.StructField, tag string) string {
	name, _, _ := strings.Cut(field.Tag.Get(tag), ",")
	return name
}

// Check returns an [Error] for the first value in a config struct that breaks its tags.
func Check(config any) error { return check("", reflect.ValueOf(config), "") }

func check(key string, value reflect.Value, tag reflect.StructTag) error {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !value.IsNil() {
			return check(key, value.Elem(), tag)
		}
	case reflect.Struct:
		for field, child := range value.Fields() {
			if Key(field) == "-" || !field.IsExported() && !field.Anonymous {
				continue
			}
			if err := check(Join(key, Key(field)), child, field.Tag); err != nil {
				return err
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range value.Len() {
			if err := check(Path(key, i), value.Index(i), tag); err != nil {
				return err
			}
		}
	case reflect.Map:
		names := value.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			if err := check(Join(key, name.String()), value.MapIndex(name), tag); err != nil {
				return err
			}
		}
	case reflect.String:
		if words := strings.Fields(tag.Get("oneof")); len(words) > 0 && !slices.Contains(words, value.String()) {
			return Errorf(key, "%q is unknown; %s", value.String(), Suggest(value.String(), words))
		}
	default:
		return checkNumber(key, value, tag)
	}
	return nil
}

func checkNumber(key string, value reflect.Value, tag reflect.StructTag) error {
	var number float64
	var unit string
	switch {
	case value.Type() == reflect.TypeFor[time.Duration]():
		number, unit = time.Duration(value.Int()).Seconds(), "s"
	case value.CanInt():
		number = float64(value.Int())
	case value.CanUint():
		number = float64(value.Uint())
	case value.CanFloat():
		number = value.Float()
	default:
		return nil
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return Errorf(key, "must be a finite number, not %v", number)
	}
	for _, limit := range []struct {
		tag, words string
		holds      func(bound float64) bool
	}{
		{"min", "at least", func(bound float64) bool { return number >= bound }},
		{"above", "above", func(bound float64) bool { return number > bound }},
		{"max", "at most", func(bound float64) bool { return number <= bound }},
	} {
		text := tag.Get(limit.tag)
		if bound, err := strconv.ParseFloat(text, 64); err == nil && !limit.holds(bound) {
			return Errorf(key, "must be %s %s, not %v", limit.words, text+unit, value.Interface())
		}
	}
	return nil
}
