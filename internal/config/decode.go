package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Decode fills the struct that target points to, which holds the defaults, and
// checks it against its tags. It leaves the document as it was.
func (d *Document) Decode(target any, kinds Kinds) error {
	v := reflect.ValueOf(target)
	if v.Kind() != reflect.Pointer || v.Elem().Kind() != reflect.Struct {
		return fmt.Errorf("config: cannot decode into %T", target)
	}
	reader := decoder{dir: d.root.dir, kinds: kinds, root: v.Elem().Type(), chosen: map[string]chosen{}}
	if err := reader.decode("", d.root, v.Elem(), ""); err != nil {
		return err
	}
	return d.Locate(setting.Check(target))
}

type decoder struct {
	dir    string
	kinds  Kinds
	root   reflect.Type
	chosen map[string]chosen // by section
}

type chosen struct {
	kind    string
	changed bool // a flag named another kind than the file's
}

// absent stands for a value that n leaves out. Defaults are visited too, because
// they hold paths to resolve and choices to make.
func (d *decoder) absent(n *node) *node {
	from := n.origin
	from.dir = d.dir
	return &node{origin: from}
}

func (d *decoder) decode(key string, n *node, v reflect.Value, tag reflect.StructTag) error {
	if v.Type() == valueType {
		if written := (Value{n}); !written.IsEmpty() {
			v.Set(reflect.ValueOf(written))
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		return d.decodePointer(key, n, v, tag)
	case reflect.Struct:
		return d.decodeStruct(key, n, v)
	case reflect.Slice, reflect.Array:
		return d.decodeList(key, n, v, tag)
	case reflect.Map:
		return d.decodeMap(key, n, v, tag)
	}
	return decodeScalar(key, n, v, tag)
}

func (d *decoder) decodePointer(key string, n *node, v reflect.Value, tag reflect.StructTag) error {
	if n.shape == null && n.text != "" || v.IsNil() && n.isDefault() {
		v.SetZero()
		return nil
	}
	// A copy, since a default may point at something shared.
	fresh := reflect.New(v.Type().Elem())
	if !v.IsNil() {
		fresh.Elem().Set(v.Elem())
	} else if optional, ok := fresh.Interface().(interface{ SetDefaults() }); ok {
		optional.SetDefaults()
	}
	v.Set(fresh)
	return d.decode(key, n, fresh.Elem(), tag)
}

func needSection(key string, n *node, isChoice bool) error {
	if word := n.shorthand(); word != nil && !isChoice {
		n = word
	}
	if n.shape != section && n.shape != unwritten {
		return n.mismatch(key, "indented keys")
	}
	return nil
}

func (d *decoder) decodeStruct(key string, n *node, v reflect.Value) error {
	fields, choice := fieldsOf(v)
	if choice != nil {
		n = n.expanded()
	} else if len(fields) > 0 && fields[0].tag.Get("bare") != "" {
		n = n.expanded().withShorthandAs(fields[0].name)
	}
	if err := needSection(key, n, choice != nil); err != nil {
		return err
	}
	if choice != nil {
		if err := d.choose(key, n, choice); err != nil {
			return err
		}
		fields, _ = fieldsOf(v)
	}
	// Unknown keys come first: one of them may be the key that seems to be missing.
	names := namesOf(fields)
	for _, child := range n.children {
		if slices.Contains(names, child.name) {
			continue
		}
		if err := d.stray(key, child, names); err != nil {
			return err
		}
	}
	if choice != nil && choice.Kind == "" {
		return n.errorf(setting.Join(key, kindKey), "is required; choose from %s", strings.Join(d.kindNames(key), ", "))
	}
	for i, f := range fields {
		if slices.Index(names, f.name) != i {
			return fmt.Errorf("config: two fields have the key %s", setting.Join(key, f.name))
		}
		child := n.child(f.name)
		if child == nil {
			child = d.absent(n)
		}
		if err := d.decode(setting.Join(key, f.name), child, f.value, f.tag); err != nil {
			return err
		}
	}
	return nil
}

// choose sets the kind that section n names, and that kind's defaults.
func (d *decoder) choose(key string, n *node, choice *Choice) error {
	preset, names := choice.Kind, d.kindNames(key)
	written, inFile := n.child(kindKey), preset
	switch {
	case written == nil:
		written = d.absent(n)
	case written.shape != scalar:
		return written.mismatch(setting.Join(key, kindKey), "one of "+strings.Join(names, ", "))
	default:
		choice.Kind = written.text
	}
	if written.replaced != nil {
		inFile = written.replaced.text
	}
	d.chosen[key] = chosen{choice.Kind, written.flag && choice.Kind != inFile}
	i := slices.Index(names, choice.Kind)
	switch {
	case choice.Kind == "":
	case i < 0:
		return written.errorf(setting.Join(key, kindKey), "%s is unknown%s; %s", quote(choice.Kind), colonHint(choice.Kind), setting.Suggest(choice.Kind, names))
	case choice.Kind != preset || choice.Options == nil:
		choice.Options = d.kinds[key][i].Defaults()
	}
	return nil
}

func (d *decoder) kindNames(key string) []string {
	var names []string
	for _, kind := range d.kinds[key] {
		names = append(names, kind.Name)
	}
	return names
}

func (d *decoder) decodeList(key string, n *node, v reflect.Value, tag reflect.StructTag) error {
	element := v.Type().Elem()
	items, kept := n.children, 0
	switch {
	case n.shape == unwritten:
		kept = v.Len()
		items = slices.Repeat([]*node{d.absent(n)}, kept)
		for _, child := range n.children {
			i, err := strconv.Atoi(child.name)
			if err != nil || i < 0 || i > len(items) {
				return badPosition(child, key, child.name, len(items))
			}
			items = slices.Replace(items, i, min(i+1, len(items)), child)
		}
	case n.shape == scalar && (v.Type() == reflect.TypeFor[setting.Range]() || v.Type() == reflect.TypeFor[setting.Span]()):
		items = []*node{n, n}
	case n.shape == scalar && element.Kind() != reflect.Struct:
		return n.errorf(key, "needs a list, as in %s, not %s", listForm(n.text), quote(n.text))
	case n.shape != list:
		return n.mismatch(key, `a list (in brackets, or one "- " line for each value)`)
	}
	fresh := reflect.New(v.Type()).Elem()
	if v.Kind() == reflect.Array && len(items) != v.Len() {
		return n.errorf(key, "needs %d values, not %d", v.Len(), len(items))
	} else if v.Kind() == reflect.Slice {
		fresh.Grow(len(items))
		fresh.SetLen(len(items))
	}
	for i, item := range items {
		if i < kept && item.shape == unwritten {
			fresh.Index(i).Set(v.Index(i))
		}
		// Among words, such as a command's, null is one more word.
		if item.shape == null && item.text != "" && element.Kind() == reflect.String {
			item = &node{origin: item.origin, shape: scalar, text: item.text}
		}
		if err := d.decode(setting.Join(key, strconv.Itoa(i)), item, fresh.Index(i), tag); err != nil {
			return err
		}
	}
	replace(v, fresh)
	return nil
}

func (d *decoder) decodeMap(key string, n *node, v reflect.Value, tag reflect.StructTag) error {
	if err := needSection(key, n, false); err != nil {
		return err
	}
	entries := slices.Clone(n.children)
	if n.shape == unwritten {
		for _, name := range sortedKeys(v) {
			if n.child(name) == nil {
				entry := d.absent(n)
				entry.name = name
				entries = append(entries, entry)
			}
		}
	}
	fresh := reflect.Zero(v.Type())
	if len(entries) > 0 {
		fresh = reflect.MakeMap(v.Type())
	}
	for _, entry := range entries {
		name, value := mapKey(v, entry.name), reflect.New(v.Type().Elem()).Elem()
		if old := v.MapIndex(name); old.IsValid() && n.shape == unwritten {
			value.Set(old)
		}
		if err := d.decode(setting.Join(key, entry.name), entry, value, tag); err != nil {
			return err
		}
		fresh.SetMapIndex(name, value)
	}
	replace(v, fresh)
	return nil
}

// replace leaves an empty default alone, so that nil or not, it reads back equal.
func replace(v, fresh reflect.Value) {
	if v.Len() > 0 || fresh.Len() > 0 {
		v.Set(fresh)
	}
}
