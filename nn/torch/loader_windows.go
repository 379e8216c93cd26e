//go:build (amd64 || arm64) && !nolibtorch

package torch

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func openShared(path string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("%s or a library it needs: %w", path, err)
	}
	return uintptr(handle), nil
}

// lookUp returns 0 for a name that the library lacks.
func lookUp(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name)
	return address
}

// lookUpMalloc finds the allocator that libtorch frees with.
func lookUpMalloc() uintptr { return windows.NewLazySystemDLL("ucrtbase.dll").NewProc("malloc").Addr() }

// loadDependencies does what importing torch does first. It reports nothing, because
// loading libtorch itself fails if something is needed and missing.
func loadDependencies(folder string) {
	// The second is where an environment keeps MKL and CUDA, seen from site-packages\torch\lib.
	for _, path := range []string{folder, filepath.Join(folder, `..\..\..\..\Library\bin`)} {
		if wide, err := windows.UTF16PtrFromString(path); err == nil {
			_, _ = windows.AddDllDirectory(wide)
		}
	}
	// Libraries that are loaded later by name, such as cuBLAS's and MKL's parts, look here.
	_ = windows.SetDllDirectory(folder)
}
