//go:build !(amd64 || arm64) || purego

package cpu

func availableKernels() []*kernel { return []*kernel{portableKernel()} }
