package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

type shape int

const (
	// unwritten keeps the default, but for any children that flags gave it.
	unwritten shape = iota
	null
	scalar
	list
	section
)

// node is a written value, with aliases and merge keys expanded.
type node struct {
	origin
	name     string // its key, or its position in a list
	shape    shape
	text     string
	children []*node
	bare     bool  // a kind that was written as the value of its whole section
	replaced *node // what the file had here before a flag changed it
}

func (n *node) child(name string) *node {
	if i := n.index(name); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) index(name string) int {
	return slices.IndexFunc(n.children, func(child *node) bool { return child.name == name })
}

// nearest follows a dotted key as far as it is written, and returns what is left of it.
func (n *node) nearest(key string) (found *node, rest string) {
	for _, child := range n.children {
		if key == child.name {
			return child, ""
		}
		// Names in a map may hold dots, so the key cannot simply be split.
		if rest, ok := strings.CutPrefix(key, child.name+"."); ok && n.child(key) == nil {
			return child.nearest(rest)
		}
	}
	return n, key
}

// flagged reports whether a flag gave n or anything in it.
func (n *node) flagged() bool {
	return n.flag || slices.ContainsFunc(n.children, (*node).flagged)
}

// asKind returns the scalar n as the kind key that it is short for.
func (n *node) asKind() *node {
	kind := *n
	kind.name, kind.bare = kindKey, true
	return &kind
}

// expanded returns a scalar as the section that it is short for, and any other node as it is.
func (n *node) expanded() *node {
	if n.shape != scalar {
		return n
	}
	return &node{origin: n.origin, name: n.name, shape: section, children: []*node{n.asKind()}}
}

// shorthand returns the scalar that stood for the whole section n, if one did.
func (n *node) shorthand() *node {
	if kind := n.child(kindKey); kind != nil && kind.bare {
		return kind
	}
	return nil
}

// withShorthandAs gives a key the scalar that stood for the section n. If the key is
// written too, a flag wins over the file.
func (n *node) withShorthandAs(name string) *node {
	word, written := n.shorthand(), n.child(name)
	if word == nil {
		return n
	}
	named, whole := *word, *n
	if written != nil && written.flag && !word.flag {
		named = *written
	}
	named.name, named.bare = name, false
	whole.children = append(slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return child == word || child == written }), &named)
	return &whole
}

// set puts a flag's value at a path below n, whose own key is key.
func (n *node) set(key string, path []string, value *node) error {
	name := path[0]
	*n = *n.expanded()
	if n.shape == null {
		n.shape = unwritten
	}
	i := n.index(name)
	if i < 0 {
		if n.shape == list && name != strconv.Itoa(len(n.children)) {
			return badPosition(value, key, name, len(n.children))
		}
		i = len(n.children)
		n.children = append(n.children, &node{origin: value.origin, name: name})
	}
	old := n.children[i]
	switch {
	case len(path) > 1:
		return old.set(setting.Join(key, name), path[1:], value)
	case value.shape == scalar && old.shape != list && len(old.children) > 0:
		return old.set(setting.Join(key, name), []string{kindKey}, value.asKind())
	case old.flag:
		value.replaced = old.replaced
	default:
		value.replaced = old
	}
	value.name, n.children[i] = name, value
	return nil
}

func badPosition(blamed *node, key, name string, length int) error {
	return blamed.errorf(key, "has no position %s; positions count from 0, and %d adds a value at the end", quote(name), length)
}

// isDefault reports whether neither the file nor a flag says anything about n.
func (n *node) isDefault() bool { return n.shape == unwritten && len(n.children) == 0 }
