package config

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// place is somewhere that a key may stand.
type place struct {
	parent, name string // in parent, * is any position of a list or name in a map
	choice, kind string // the section and kind that it belongs to, if any
}

// stray explains a key that its section lacks. It returns nil for a key that was
// written for a kind which a flag has replaced, or whose kind is yet to be named.
func (d *decoder) stray(parent string, n *node, known []string) error {
	key := setting.Join(parent, n.name)
	var kinds, homes []string
	var current chosen
	for _, p := range d.places(place{}, d.root, nil) {
		here, _ := path.Match(strings.ReplaceAll(p.parent, ".", "/"), strings.ReplaceAll(parent, ".", "/"))
		home, named := "at the top level", d.chosen[p.choice].kind
		if p.parent != "" {
			home = "under " + strings.TrimSuffix(p.parent, ".*")
		}
		switch {
		case p.name != n.name:
		case here:
			kinds, current = append(kinds, p.kind), d.chosen[p.choice]
		case (p.kind == "" || named == "" || named == p.kind) && !slices.Contains(homes, home):
			homes = append(homes, home)
		}
	}
	first, _, dotted := strings.Cut(n.name, ".")
	switch {
	case len(kinds) > 0 && (current.kind == "" || current.changed && !n.flagged()):
		return nil
	case len(kinds) > 0:
		return n.errorf(key, "applies to %s, not to %s", series(kinds, "and"), current.kind)
	case len(homes) > 0:
		return n.errorf(key, "belongs %s", series(homes, "or"))
	case dotted && slices.Contains(known, first):
		return n.errorf(key, "dots join keys only in --set; in a file, indent the rest under %s", quote(first+":"))
	}
	return n.errorf(key, "unknown key%s; %s", colonHint(n.name), setting.Suggest(n.name, known))
}

// places lists every key in type t and below it, for all kinds. The structs
// around t end the descent into a type that holds itself.
func (d *decoder) places(at place, t reflect.Type, around []reflect.Type) []place {
	switch t.Kind() {
	case reflect.Pointer:
		return d.places(at, t.Elem(), around)
	case reflect.Slice, reflect.Array, reflect.Map:
		at.parent = setting.Join(at.parent, "*")
		return d.places(at, t.Elem(), around)
	}
	if slices.Contains(around, t) {
		return nil
	}
	var all []place
	fields, choice := fieldsOf(reflect.New(t))
	for _, f := range fields {
		here, below := at, at
		here.name, below.parent = f.name, setting.Join(at.parent, f.name)
		all = append(all, here)
		all = append(all, d.places(below, f.value.Type(), append(around, t))...)
	}
	if choice != nil {
		for _, kind := range d.kinds[at.parent] {
			if options := kind.Defaults(); options != nil {
				of := place{parent: at.parent, choice: at.parent, kind: kind.Name}
				all = append(all, d.places(of, reflect.TypeOf(options), around)...)
			}
		}
	}
	return all
}
