package suites

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/suite"
)

// mapPaths returns a copy of a case in which change has replaced the path of each file that it names.
func mapPaths(original *cases.Case, change func(path string) string) *cases.Case {
	c := *original
	apply := func(section map[string]any, key string, builtIn ...string) {
		if path, _ := section[key].(string); path != "" && !slices.Contains(builtIn, path) {
			section[key] = change(path)
		}
	}
	if c.System = maps.Clone(c.System); c.Learned != "" {
		c.Learned = change(c.Learned)
	}
	kind, _ := c.System["kind"].(string)
	for key, builtIn := range catalog.Paths(kind) {
		apply(c.System, key, builtIn...)
	}
	if oracles, ok := c.System[acceptor.Key].([]any); ok {
		oracles = slices.Clone(oracles)
		for i := range oracles {
			if oracle, ok := oracles[i].(map[string]any); ok {
				oracle = maps.Clone(oracle)
				apply(oracle, "file")
				oracles[i] = oracle
			}
		}
		c.System[acceptor.Key] = oracles
	}
	return &c
}

// anchored returns an entry's case with paths that hold anywhere, but for what a suite takes along.
func anchored(entry suite.Entry) *cases.Case {
	return mapPaths(entry.Case, func(path string) string {
		if filepath.IsAbs(path) || suite.IsLearned(path) || strings.HasPrefix(path, "~") {
			return path
		}
		return folder.Absolute(filepath.Join(filepath.Dir(entry.Path), path))
	})
}

// relativeTo makes a case name its files from a suite's folder, so that the suite works in any
// checkout that has those, and tells nothing of this machine.
func relativeTo(dir string, entry suite.Entry) *cases.Case {
	return mapPaths(anchored(entry), func(path string) string {
		relative, err := filepath.Rel(folder.Absolute(dir), path)
		switch relative = filepath.ToSlash(relative); {
		case err != nil:
			// It is taken along, or lies on another drive.
			return path
		case suite.IsLearned(relative):
			return "./" + relative
		}
		return relative
	})
}
