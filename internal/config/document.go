// Package config reads YAML into tagged structs, blaming each mistake on the
// line or flag that made it, and writes the structs back. The tags are those of
// package setting; a field without a key is no setting, unless it is a struct,
// whose keys then stand beside its parent's.
//
// A value is read by the type of its field, never by its looks: 010 is ten for
// an integer and "010" for a string.
package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/textfile"
)

// Document is a parsed config, with any changes that flags made to it.
type Document struct{ root *node }

// Load parses a file, whose relative paths start at its folder.
func Load(path string) (*Document, error) {
	data, err := textfile.ReadPast(path, maxBytes)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return nil, origin{source: path}.errorf("", "cannot be read: %v", err)
	}
	return Parse(path, filepath.Dir(path), data)
}

// Parse parses YAML or JSON. Messages call it name, and relative paths start at dir.
func Parse(name, dir string, data []byte) (*Document, error) {
	file := origin{source: name, dir: dir}
	root, err := parse(file, "", data)
	switch {
	case err != nil:
		return nil, err
	case root.shape == null:
		return nil, file.errorf("", "the config is empty")
	case root.shape != section:
		return nil, root.mismatch("", `lines of the form "key: value"`)
	}
	root.origin = file
	return &Document{root}, nil
}

// Set applies the "key.path=value" of a --set flag. The value is YAML, and its
// relative paths start at the working folder.
func (d *Document) Set(assignment string) error {
	key, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return origin{source: "--set"}.errorf("", "needs key.path=value, not %s", quote(assignment))
	}
	return d.SetFlag("--set", strings.TrimSpace(key), value)
}

// SetFlag is [Document.Set] for a flag, such as --steps, that stands for one key.
func (d *Document) SetFlag(flag, key, value string) error {
	a, err := Flag(flag, key, value)
	if err != nil {
		return err
	}
	return d.root.set("", strings.Split(key, "."), a.node)
}

// Flag parses the value that a flag gives a key.
func Flag(flag, key, value string) (Assignment, error) {
	from := origin{source: "--" + strings.TrimLeft(flag, "-"), flag: true}
	if _, err := splitKey(from, key); err != nil {
		return Assignment{}, err
	}
	parsed, err := parse(from, key, []byte(value))
	return Assignment{key, Value{parsed}}, err
}

func splitKey(from origin, key string) ([]string, error) {
	names := strings.Split(key, ".")
	if slices.Contains(names, "") || len(names) > maxDepth {
		return nil, from.errorf("", "%s is not a key such as section.name or list.0", quote(key))
	}
	return names, nil
}

// Has reports whether the file or a flag gives the dotted key.
func (d *Document) Has(key string) bool {
	found, rest := d.root.nearest(key)
	return rest == "" || rest == kindKey && found.shape == scalar
}

// Kind returns what the section of a [Choice] names, if anything.
func (d *Document) Kind(section string) string {
	if key := setting.Join(section, kindKey); d.Has(key) {
		found, _ := d.root.nearest(key)
		return found.text
	}
	return ""
}

// unwrittenList matches what is left of a key that points into a default list.
var unwrittenList = regexp.MustCompile(`^([a-z_]+)\.\d+(\.|$)`)

// Locate turns a [setting.Error] into an [Error] at the place where its key, or
// else the nearest section around it, is written. Other errors pass unchanged.
func (d *Document) Locate(err error) error {
	blamed, ok := errors.AsType[*setting.Error](err)
	if !ok {
		return err
	}
	found, rest := d.root.nearest(blamed.Key)
	if list := unwrittenList.FindStringSubmatch(rest); list != nil {
		return found.errorf(blamed.Key, "the config gives no %s, and the default does not fit: %s", list[1], blamed.Problem)
	}
	return found.errorf(blamed.Key, "%s", blamed.Problem)
}

// Names lists the keys of the section at a dotted key, in the order in which they were written.
func (d *Document) Names(key string) (names []string) {
	if found, rest := d.root.nearest(key); rest == "" {
		for _, child := range found.children {
			names = append(names, child.name)
		}
	}
	return names
}
