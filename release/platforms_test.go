//go:build release

package release_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// Checking types from source takes a fraction of the time of compiling. No file is for one
// pair of system and processor alone, so these two and the Linux archives cover all six.
func TestTheCodeIsSoundOnMacOSAndWindows(t *testing.T) {
	for _, platform := range []string{"GOOS=darwin GOARCH=arm64", "GOOS=windows GOARCH=amd64"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes, Tests: true,
			Dir: peertest.Root(), Env: append(os.Environ(), strings.Fields(platform+" CGO_ENABLED=0")...),
		}, "./...")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			t.Errorf("%s: %d packages, %v", platform, len(loaded), err)
		}
	}
}
