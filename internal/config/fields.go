package config

import (
	"reflect"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

const kindKey = "kind"

// Choice is a section whose kind key picks the struct that holds its other keys.
// It is required unless it has a default Kind. "section: name" is short for
// "section: {kind: name}".
type Choice struct {
	Kind    string `yaml:"kind"`
	Options any    `yaml:",inline"` // a pointer to that kind's struct
}

// Kind is one of the things that a [Choice] may name.
type Kind struct {
	Name     string
	Defaults func() any // returns a fresh pointer to a struct
}

// Kinds lists what each [Choice] may name, by its section's dotted key.
type Kinds map[string][]Kind

// field is one key of a section.
type field struct {
	name  string
	value reflect.Value
	tag   reflect.StructTag
}

// fieldsOf lists a struct's keys in order, with those of inline structs and of a
// Choice's options. It also returns the Choice, if there is one that can be set.
func fieldsOf(v reflect.Value) (fields []field, choice *Choice) {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return nil, nil
	}
	if v.Type() == reflect.TypeFor[Choice]() && v.CanAddr() {
		choice = v.Addr().Interface().(*Choice)
	}
	for declared, value := range v.Fields() {
		switch name := setting.Key(declared); {
		case name == "-" || !declared.IsExported() && !declared.Anonymous:
		case name != "":
			fields = append(fields, field{name, value, declared.Tag})
		default:
			inline, inner := fieldsOf(value)
			fields = append(fields, inline...)
			if inner != nil {
				choice = inner
			}
		}
	}
	return fields, choice
}

func namesOf(fields []field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

func sortedKeys(v reflect.Value) []string {
	var names []string
	for name := range v.Seq() {
		names = append(names, name.String())
	}
	slices.Sort(names)
	return names
}

func mapKey(v reflect.Value, name string) reflect.Value {
	return reflect.ValueOf(name).Convert(v.Type().Key())
}
