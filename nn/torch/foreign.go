//go:build (linux || darwin || windows) && (amd64 || arm64) && !nolibtorch

package torch

import "github.com/ebitengine/purego"

var errNoLoader error

// invoke calls a C function of integers and pointers.
func invoke(function uintptr, arguments ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, arguments...)
	return result
}

// bind makes a Go function of any C function. Calls to it allocate.
func bind(target any, function uintptr) { purego.RegisterFunc(target, function) }
