package estimate

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// way is a margin and the kinds of failure that it leads to.
type way struct {
	// name is the margin's, if it is one of several.
	name string
	// margin is a position among the measurements, or -1.
	margin int
	kinds  []int
}

// waysToFail has one for the system's own failures, if there are any, and then one for each requirement.
func waysToFail(spec *env.Spec) []way {
	names, own := spec.FailureNames(), way{margin: -1}
	if len(spec.Margins) == 0 {
		own.margin = spec.MarginIndex()
	}
	var required []way
	for _, name := range spec.Margins {
		margin := env.FieldIndex(spec.Measurements, name)
		if kind := slices.Index(names, name); kind >= 0 && margin >= len(spec.Measurements)-spec.Derived {
			required = append(required, way{name, margin, []int{kind}})
		} else {
			own.name, own.margin = name, margin
		}
	}
	// The requirements' failures come after the system's.
	for kind := range len(names) - len(required) {
		own.kinds = append(own.kinds, kind)
	}
	if len(own.kinds) == 0 && len(required) > 0 {
		return required
	}
	return append([]way{own}, required...)
}

// hasOneScale reports whether a margin of the system's own says how near all kinds of failure are.
func hasOneScale(spec *env.Spec) bool { return spec.Margin != "" && spec.Derived == 0 }
