//go:build release

// These tests install what is committed, outside the checkout.
package release_test

import (
	"debug/buildinfo"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

const module = "github.com/gauntlet/gauntlet"

var platforms = flag.String("platforms", "linux/amd64,linux/arm64", "whose archives are built; with none named, all")

// shell runs scripts in a folder of its own.
type shell struct {
	*testing.T
	dir string
	env []string
}

// newShell has the developer's tools, and the checkout in $CHECKOUT.
func newShell(t *testing.T, env ...string) shell {
	path := filepath.Dir(peertest.Python(t)) + ":" + os.Getenv("PATH")
	return shell{t, t.TempDir(), slices.Concat(os.Environ(), []string{"PATH=" + path, "CHECKOUT=" + peertest.Root()}, env)}
}

// bareShell has an empty home, and no programs but those in a folder.
func bareShell(t *testing.T, programs string) shell {
	return shell{t, t.TempDir(), []string{"HOME=" + t.TempDir(), "PATH=" + programs}}
}

func (s shell) run(script string, args ...string) string {
	s.Helper()
	command := exec.CommandContext(s.Context(), "bash", append([]string{"-euc", script, "bash"}, args...)...)
	command.Dir, command.Env, command.Stderr = s.dir, s.env, s.Output()
	out, err := command.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

type summary struct {
	Steps, Failures int
	Kernel, Version string
}

func (s shell) train(script string, args ...string) (result summary) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.run(script+" --json", args...)), &result); err != nil {
		s.Fatal(err)
	}
	return result
}

func TestARelease(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.run(`git clone --quiet "file://$CHECKOUT" clone; clone/release/build dist $1; cd dist; sha256sum --check checksums.txt`, strings.ReplaceAll(*platforms, ",", " "))
	sh.run(`for archive in dist/*; do case $archive in *.zip) unzip -q $archive;; *.tar.gz) tar -xf $archive;; esac; done`)
	folders := strings.Fields(sh.run(`echo "$PWD"/gauntlet-*`))
	native, dist := sh.run(`echo "$PWD"/gauntlet-*-linux-amd64`), filepath.Join(sh.dir, "dist")

	t.Run("contents", func(t *testing.T) {
		for _, folder := range folders {
			sh := shell{t, folder, sh.env}
			sh.run(`for file in LICENSE README.md docs/install.md completions/{gauntlet.{bash,fish,ps1},_gauntlet}; do test -s $file; done
				grep -q 'The Go Authors' THIRD-PARTY.txt; grep -q 'Apache Arrow' THIRD-PARTY.txt`)
			built, err := buildinfo.ReadFile(filepath.Join(folder, sh.run(`case $PWD in *-windows-*) echo gauntlet.exe;; *) echo gauntlet;; esac`)))
			if err != nil {
				t.Fatal(err)
			}
			words := strings.Split(folder, "-")
			for key, value := range map[string]string{"GOOS": words[len(words)-2], "GOARCH": words[len(words)-1], "vcs.modified": "false"} {
				if !slices.Contains(built.Settings, debug.BuildSetting{Key: key, Value: value}) {
					t.Errorf("%s was built with %v", folder, built.Settings)
				}
			}
		}
	})
	t.Run("reproducible", func(t *testing.T) {
		newShell(t, "TZ=Asia/Tokyo").run(`umask 077; git clone --quiet "file://$CHECKOUT" elsewhere; elsewhere/release/build again linux/amd64
			cd again; for file in gauntlet*; do cmp $file "$1/$file"; done`, dist)
	})
	t.Run("presets", func(t *testing.T) {
		for _, preset := range configs.Presets() {
			sh := bareShell(t, native)
			// The time limit cuts short the studies' phases of operation.
			if trained := sh.train(`gauntlet train $1 --steps 40 --time-limit 2s`, preset.Name); trained.Steps == 0 {
				t.Errorf("%s: %+v", preset.Name, trained)
			}
			sh.run(`test -s runs/*/report.html`)
		}
	})
	t.Run("arm64", func(t *testing.T) {
		const train = "gauntlet train vacuum --set tester=dqn --steps 300"
		want := bareShell(t, native).train(train)
		got := newShell(t).train(`qemu-aarch64 -L /usr/aarch64-linux-gnu "$1"/`+train, strings.TrimSuffix(native, "amd64")+"arm64")
		if got.Steps != want.Steps || got.Version != want.Version || got.Kernel != "neon" {
			t.Errorf("got %+v beside %+v", got, want)
		}
	})
	t.Run("wheel", func(t *testing.T) {
		sh := newShell(t)
		sh.run(`python3 -m venv --without-pip venv; python3 -m pip --python venv/bin/python install --quiet --no-index "$1"/*.whl
			cp "$CHECKOUT"/python/examples/thermostat/{gauntlet.yaml,thermostat.py} .`, dist)
		sh.env = bareShell(t, native+":"+filepath.Join(sh.dir, "venv", "bin")).env
		trained := sh.train(`gauntlet check gauntlet.yaml >&2; gauntlet train gauntlet.yaml --set tester=random --steps 200`)
		version := sh.run(`python3 -c 'import importlib.metadata as m; print(m.version("gauntlet-adapter"))'`)
		if trained.Steps != 200 || version != trained.Version || !strings.Contains(native, "-"+version+"-") {
			t.Errorf("the wheel of version %s gave %+v in %s", version, trained, native)
		}
	})
}

func TestGoFetchesTheModuleFromAGitURL(t *testing.T) {
	t.Parallel()
	// Git takes the module's address for the checkout, and the other modules come from the
	// developer's cache, which gains nothing.
	sh := newShell(t, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+peertest.Root()+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	sh.env = append(sh.env, "GOPROXY=file://"+sh.run("go env GOMODCACHE")+"/cache/download", "GOPRIVATE="+module, "GOSUMDB=off",
		"GOMODCACHE="+t.TempDir(), "GOBIN="+filepath.Join(sh.dir, "bin"), "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0")
	commit := sh.run(`git -C "$CHECKOUT" rev-parse HEAD`)

	sh.run(`go install $1/cmd/gauntlet@$2`, module, commit)
	if trained := bareShell(t, filepath.Join(sh.dir, "bin")).train(`gauntlet train cell --stop-at-failure`); trained.Failures == 0 {
		t.Errorf("the installed program gave %+v", trained)
	}
	said := sh.run(`cp -r "$CHECKOUT/release/testdata/tank" .; cd tank; go mod init example.com/tank; go get $1@$2; go get .; go run .`, module, commit)
	if said != "10 of 10 episodes fail" {
		t.Errorf("a separate module said %q", said)
	}
}
