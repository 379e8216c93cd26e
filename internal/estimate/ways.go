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
	names, margins, own := spec.FailureNames(), marginsOf(spec), way{margin: -1}
	if len(margins) == 0 {
		own.margin = spec.MarginIndex()
	}
	var required []way
	for _, name := range margins {
		margin := env.FieldIndex(spec.Measurements, name)
		if kind := slices.Index(names, name); kind >= 0 && margin >= len(spec.Measurements)-spec.Derived {
			required = append(required, way{name, margin, []int{kind}})
		} else {
			own.name, own.margin = name, margin
		}
	}
	for kind := range names {
		if !slices.ContainsFunc(required, func(w way) bool { return w.kinds[0] == kind }) {
			own.kinds = append(own.kinds, kind)
		}
	}
	if len(own.kinds) == 0 && len(required) > 0 {
		return required
	}
	return append([]way{own}, required...)
}

// marginsOf lists the margins that lead to only some kinds of failure.
func marginsOf(spec *env.Spec) []string {
	// Beside other failures, requirements add a measurement each, and then their least.
	derived := env.FieldNames(spec.Measurements[len(spec.Measurements)-spec.Derived:])
	switch {
	case len(spec.Margins) > 0 || len(derived) < 2 || !slices.Contains(derived, spec.Margin):
		return spec.Margins
	case spec.Margin == derived[len(derived)-1]:
		return derived[:len(derived)-1]
	}
	return []string{spec.Margin}
}

// hasOneScale reports whether a margin of the system's own says how near all kinds of failure are.
func hasOneScale(spec *env.Spec) bool { return spec.Margin != "" && spec.Derived == 0 }
