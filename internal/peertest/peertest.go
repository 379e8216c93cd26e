// Package peertest finds what tests need from outside Go: the Python peers of
// environment.yml, a browser, and other people's reference data.
package peertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Python returns the interpreter that GAUNTLET_PYTHON names, which has every peer.
func Python(t testing.TB) string {
	t.Helper()
	return require(t, "GAUNTLET_PYTHON")
}

// RunPython runs a script with the peers and returns its standard output.
func RunPython(t testing.TB, script string, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), Python(t), append([]string{script}, args...)...)
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return out
}

// Chromium returns the browser that GAUNTLET_CHROMIUM names.
func Chromium(t testing.TB) string {
	t.Helper()
	return require(t, "GAUNTLET_CHROMIUM")
}

// Node returns the Node.js that GAUNTLET_NODE names.
func Node(t testing.TB) string {
	t.Helper()
	return require(t, "GAUNTLET_NODE")
}

// ReferenceData returns a path inside the folder that GAUNTLET_REFERENCE_DATA names.
func ReferenceData(t testing.TB, path string) string {
	t.Helper()
	return filepath.Join(require(t, "GAUNTLET_REFERENCE_DATA"), path)
}

// Long skips a test that takes many seconds, unless GAUNTLET_LONG_TESTS is set, as it is in CI.
func Long(t testing.TB) {
	t.Helper()
	require(t, "GAUNTLET_LONG_TESTS")
}

// Root returns the top folder of the checkout.
func Root() string { return root }

// root is found at the start, since a test may leave its package's folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// require skips the test when variable is unset, or fails it in CI.
func require(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" && os.Getenv("GAUNTLET_REQUIRE_PEERS") != "" {
		t.Fatalf("%s is not set", variable)
	}
	if value == "" {
		t.Skipf("%s is not set", variable)
	}
	return value
}
