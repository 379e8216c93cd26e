package config

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Value is a part of a config that is kept as written, to be assigned to another key
// later. Mistakes in it are then blamed on its own line.
type Value struct{ node *node }

var valueType = reflect.TypeFor[Value]()

// Assignment gives a dotted key a value.
type Assignment struct {
	Key string
	Value
}

// IsEmpty reports whether nothing was written, or an empty section.
func (v Value) IsEmpty() bool {
	return v.node == nil || v.node.shape != scalar && v.node.shape != list && len(v.node.children) == 0
}

// Text returns the value if it is a single word or number.
func (v Value) Text() (text string, ok bool) {
	if v.IsEmpty() {
		return "", false
	}
	return v.node.text, v.node.shape == scalar
}

// Path returns a word as a path, which starts at its config's folder if it is relative.
func (v Value) Path() string {
	if filepath.IsAbs(v.node.text) {
		return v.node.text
	}
	return filepath.Join(v.node.dir, v.node.text)
}

// Errorf blames the value, whose key is given.
func (v Value) Errorf(key, format string, args ...any) error {
	return v.node.errorf(key, format, args...)
}

// Items returns the values of a list that is not empty.
func (v Value) Items(key string) ([]Value, error) {
	if v.node.shape != list {
		return nil, v.node.mismatch(key, "a list of values in brackets")
	}
	if len(v.node.children) == 0 {
		return nil, v.Errorf(key, "needs at least one value")
	}
	var items []Value
	for _, item := range v.node.children {
		items = append(items, Value{item})
	}
	return items, nil
}

// Entries returns the keys of a section, in the order in which they were written.
func (v Value) Entries(key string) ([]Assignment, error) {
	if v.IsEmpty() {
		return nil, nil
	}
	if err := needSection(key, v.node, true); err != nil {
		return nil, err
	}
	var entries []Assignment
	for _, child := range v.node.children {
		entries = append(entries, Assignment{child.name, Value{child}})
	}
	return entries, nil
}

// Flatten takes sections apart, so that indented keys and dotted ones mean the same.
// The kind of a top-level section becomes that section's value, and comes first.
func Flatten(assignments ...Assignment) []Assignment {
	var flat []Assignment
	for _, a := range assignments {
		if entries, _ := a.Entries(""); len(entries) > 0 {
			for _, entry := range entries {
				flat = append(flat, Flatten(Assignment{setting.Join(a.Key, entry.Key), entry.Value})...)
			}
			continue
		}
		if top, rest, _ := strings.Cut(a.Key, "."); rest == kindKey {
			a.Key = top
		}
		flat = append(flat, a)
	}
	depth := func(a Assignment) int { return min(strings.Count(a.Key, "."), 1) }
	slices.SortStableFunc(flat, func(a, b Assignment) int { return cmp.Compare(depth(a), depth(b)) })
	return flat
}

// With returns a copy of the document in which each value has replaced what was there.
// So a kind, as a section's value, starts again from that kind's defaults.
func (d *Document) With(assignments ...Assignment) (*Document, error) {
	root := d.root.clone()
	for _, a := range assignments {
		names, err := splitKey(a.node.origin, a.Key)
		if err != nil {
			return nil, err
		}
		for _, value := range []*node{{origin: a.node.origin, shape: null}, a.node.clone()} {
			if err := root.set("", names, value); err != nil {
				return nil, err
			}
		}
	}
	return &Document{root}, nil
}

func (n *node) clone() *node {
	copied := *n
	copied.children = nil
	for _, child := range n.children {
		copied.children = append(copied.children, child.clone())
	}
	return &copied
}

// String writes the value on one line, for people.
func (v Value) String() string {
	var parts []string
	for _, child := range v.node.children {
		if part := (Value{child}).String(); v.node.shape == list {
			parts = append(parts, part)
		} else {
			parts = append(parts, child.name+": "+part)
		}
	}
	switch v.node.shape {
	case scalar, null:
		return v.node.text
	case list:
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (v Value) encode() *yaml.Node {
	y, n := &yaml.Node{Kind: yaml.MappingNode}, cmp.Or(v.node, &node{})
	switch _, isBool := booleans[n.text]; {
	case n.shape == null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case n.shape == scalar && (isBool || numeral.MatchString(n.text)):
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.text}
	case n.shape == scalar:
		return encodeString(n.text)
	case n.shape == list:
		y.Kind, y.Style = yaml.SequenceNode, yaml.FlowStyle
	}
	for _, child := range n.children {
		if n.shape != list {
			y.Content = append(y.Content, encodeString(child.name))
		}
		y.Content = append(y.Content, Value{child}.encode())
	}
	return y
}
