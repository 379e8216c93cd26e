// Package version says which Gauntlet this is.
package version

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
)

// Number is the release that this source is, or follows.
const Number = "0.3.0"

// Build says what a binary was made from.
type Build struct {
	Version string `json:"version"`
	// Module is the version as Go names it, which tells a release from the commits after it.
	Module string `json:"module"`
	// Commit is empty if Go recorded none, as for a tag that was installed without a checkout.
	Commit string `json:"commit"`
	// Modified means that the checkout had changes beyond the commit.
	Modified bool   `json:"modified"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// pseudoVersion is how Go names a commit that has no tag.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

// Of reads what Go has recorded in this binary, which may be nil.
func Of(info *debug.BuildInfo) Build {
	build := Build{Version: Number, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info == nil {
		return build
	}
	build.Module = strings.TrimPrefix(info.Main.Version, "(devel)")
	if match := pseudoVersion.FindStringSubmatch(build.Module); match != nil {
		build.Commit = match[1]
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			build.Commit = setting.Value
		case "vcs.modified":
			build.Modified = setting.Value == "true"
		}
	}
	return build
}
