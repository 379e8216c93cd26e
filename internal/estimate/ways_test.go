package estimate

import (
	"reflect"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestARequirementIsSoughtApartFromFailuresThatHaveNoMargin(t *testing.T) {
	spec := &env.Spec{
		Failures:     []env.FailureKind{{Name: "own"}, {Name: "far"}},
		Measurements: []env.Field{{Name: "far"}, {Name: "least_margin"}}, Derived: 2,
	}
	want := []way{{margin: -1, kinds: []int{0}}, {"far", 0, []int{1}}}
	for _, spec.Margin = range []string{"least_margin", "far"} {
		if got := waysToFail(spec); !reflect.DeepEqual(got, want) {
			t.Errorf("with the margin %s: %v", spec.Margin, got)
		}
	}
}
