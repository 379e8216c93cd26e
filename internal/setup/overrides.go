package setup

import (
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Override changes one key of a config on behalf of a flag.
type Override struct{ Flag, Key, Value string }

// Within reports whether a dotted key is one of the sections, or lies in one.
func Within(key string, sections []string) bool {
	return slices.ContainsFunc(sections, func(section string) bool { return strings.HasPrefix(key+".", section+".") })
}

// Overlap reports whether setting one key would change the other.
func Overlap(key, other string) bool {
	return Within(key, []string{other}) || Within(other, []string{key})
}

// Overridden reports whether a flag changes the key, or a part of it.
func Overridden(overrides []Override, key string) bool {
	return slices.ContainsFunc(overrides, func(o Override) bool { return Overlap(key, o.Key) })
}

// RefuseInapplicable keeps a flag from being accepted and then ignored.
func RefuseInapplicable(command string, overrides []Override, applicable []string) error {
	if slices.Contains(applicable, "system") {
		applicable = append(slices.Clip(applicable), oracleKeys...)
	}
	for _, o := range overrides {
		if !Within(o.Key, applicable) {
			return input.Errorf("%s: %q does not apply to %s; %s", o.Flag, o.Key, command, setting.Suggest(o.Key, applicable))
		}
	}
	return nil
}

// Apply makes the flags' changes in a document.
func Apply(document *config.Document, overrides []Override) error {
	for _, o := range overrides {
		if err := document.SetFlag(o.Flag, o.Key, o.Value); err != nil {
			return err
		}
	}
	return nil
}

// DecodeFlags reads flags alone into a struct, as if they were all of a config of the given name.
func DecodeFlags(name string, overrides []Override, into any) (*config.Document, error) {
	document, err := config.Parse(name, ".", []byte("{}"))
	if err != nil {
		return nil, err
	}
	if err := Apply(document, overrides); err != nil {
		return nil, err
	}
	return document, document.Decode(into, nil)
}
