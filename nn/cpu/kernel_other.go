package cpu

func availableKernels() []*kernel { return []*kernel{portableKernel()} }
