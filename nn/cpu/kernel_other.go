//go:build !amd64 || purego

package cpu

func availableKernels() []*kernel { return []*kernel{portableKernel()} }
