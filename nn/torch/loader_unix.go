//go:build (linux || darwin) && (amd64 || arm64) && !nolibtorch

package torch

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ebitengine/purego"
)

func openShared(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// lookUp returns 0 for a name that the library lacks.
func lookUp(library uintptr, name string) uintptr {
	address, _ := purego.Dlsym(library, name)
	return address
}

// lookUpMalloc finds the allocator that libtorch frees with, also if it is a preloaded one.
func lookUpMalloc() uintptr { return lookUp(purego.RTLD_DEFAULT, "malloc") }

// wheelLibraries are those of pip's nvidia-* packages that libtorch uses, each after what it needs.
var wheelLibraries = []string{
	"cudart", "nvJitLink", "cublasLt", "cublas", "nvrtc-builtins", "nvrtc", "cupti", "cudnn", "cufft", "curand",
	"cusparse", "cusparseLt", "cusolver", "nccl", "nvshmem_host", "cufile", "nvToolsExt",
}

// loadDependencies does what importing torch does first. It reports nothing, because
// loading libtorch itself names whatever is needed and missing.
func loadDependencies(folder string) {
	// Loaded by path, the wheels win over another CUDA on LD_LIBRARY_PATH.
	wheels := cudaWheels(folder)
	for _, name := range wheelLibraries {
		paths, _ := fs.Glob(os.DirFS(wheels), "*/lib/lib"+name+".so.*")
		for _, path := range paths {
			_, _ = openShared(filepath.Join(wheels, path))
		}
	}
	// MKL and OpenMP load further parts, which must see their symbols.
	_, _ = purego.Dlopen(filepath.Join(folder, sharedName("torch_global_deps")), purego.RTLD_NOW|purego.RTLD_GLOBAL)
}
