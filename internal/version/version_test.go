package version

import (
	"runtime/debug"
	"testing"
)

func TestOf(t *testing.T) {
	checkout := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"}}
	for _, c := range []struct {
		recorded, module, commit string
		settings                 []debug.BuildSetting
	}{
		{"(devel)", "", "", nil},
		{"v0.2.0", "v0.2.0", "", nil},
		{"v0.2.1-0.20270104171500-0123456789ab", "v0.2.1-0.20270104171500-0123456789ab", "0123456789ab", nil},
		{"v0.2.0+dirty", "v0.2.0+dirty", "0123456789abcdef", checkout},
	} {
		got := Of(&debug.BuildInfo{Main: debug.Module{Version: c.recorded}, Settings: c.settings})
		if got.Module != c.module || got.Commit != c.commit || got.Modified != (c.settings != nil) || got.Version != Number {
			t.Errorf("%s: %+v", c.recorded, got)
		}
	}
}
