package torch

import (
	"fmt"
	"os"
	"runtime"
)

// noDevice is the driver's CUDA_ERROR_NO_DEVICE.
const noDevice = 100

// checkGPU asks NVIDIA's driver, because libtorch would answer with a stack trace.
func checkGPU(index int) error {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	driver, err := openShared(name)
	if err != nil {
		return fmt.Errorf("found no NVIDIA driver on the library path: %w", err)
	}
	var start func(flags uint32) int32
	var countDevices func(count *int32) int32
	found := symbols{handle: driver}
	first, second := found.require("cuInit"), found.require("cuDeviceGetCount")
	if found.missing != "" {
		return fmt.Errorf("the NVIDIA driver %s has no %s", name, found.missing)
	}
	bind(&start, first.address)
	bind(&countDevices, second.address)
	var count int32
	status := start(0)
	if status == 0 {
		status = countDevices(&count)
	}
	if status != 0 && status != noDevice {
		return fmt.Errorf("the NVIDIA driver %s did not start (CUDA error %d): see what nvidia-smi says", name, status)
	}
	if index < int(count) {
		return nil
	}
	if visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set {
		return fmt.Errorf("the NVIDIA driver counts %d GPUs, with CUDA_VISIBLE_DEVICES=%q", count, visible)
	}
	return fmt.Errorf("the NVIDIA driver counts %d GPUs", count)
}
