//go:build !((linux || darwin || windows) && (amd64 || arm64)) || nolibtorch

package torch

import "errors"

// errNoLoader ends Open before it reaches any function below.
var errNoLoader = errors.New("this binary cannot load libtorch: that takes a build for Linux, macOS or Windows on amd64 or arm64, without the tag nolibtorch")

func openShared(string) (uintptr, error) { return 0, errNoLoader }
func lookUp(uintptr, string) uintptr     { panic(errNoLoader) }
func lookUpMalloc() uintptr              { panic(errNoLoader) }
func loadDependencies(string)            {}
func invoke(uintptr, ...uintptr) uintptr { panic(errNoLoader) }
func bind(any, uintptr)                  { panic(errNoLoader) }
