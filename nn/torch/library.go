package torch

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// function is a C function. Unless noted it returns 0 for success.
type function struct {
	name    string
	address uintptr
}

// library is the loaded libtorch. A process holds one, and never unloads it.
type library struct {
	installation

	dispatch, newHandle, deleteTensor, newList, pushBack function
	empty, emptyPinned, reinterpret, dataPointer         function
	copy, zero, threads, cpuProduct                      function
	// These come with the CUDA library.
	cudaGuard, cudaProduct function
	// malloc returns a pointer.
	malloc function
	fill   func(tensor, float64) int32

	// The C interface has no settings, so these are C++ functions. Only the first is required.
	setThreads, flushDenormals, context, allowTF32 function

	// libtorch's numbers for kinds of device and of element.
	cpu, cuda, float32, int64, bool uintptr
}

// symbols finds functions in a shared library, and remembers the first that it lacks.
type symbols struct {
	handle  uintptr
	missing string
}

func (s *symbols) require(name string) function {
	f := function{name, lookUp(s.handle, name)}
	if f.address == 0 && s.missing == "" {
		s.missing = name
	}
	return f
}

var loaded struct {
	sync.Mutex
	*library
}

func loadLibrary(where place) (*library, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.library == nil {
		if errNoLoader != nil {
			return nil, errNoLoader
		}
		found, err := find()
		if err != nil {
			return nil, err
		}
		if loaded.library, err = found.load(); err != nil {
			return nil, fmt.Errorf("cannot use the libtorch in %s: %w", found, err)
		}
	}
	if where.cuda {
		if err := loaded.loadCUDA(where.index); err != nil {
			return nil, fmt.Errorf("device %s is not available: %w", where, err)
		}
	}
	return loaded.library, nil
}

func (i installation) load() (*library, error) {
	loadDependencies(i.folder)
	handle, err := openShared(i.file("torch_cpu"))
	if err != nil {
		return nil, err
	}
	// libtorch decides once whether it has CUDA, and takes new kernels only while it is idle.
	// So they come now, also for the CPU, which a GPU may follow. loadCUDA reports a failure.
	_, _ = openShared(i.file("torch_cuda"))
	found := symbols{handle: handle}
	required := found.require
	number := func(name string) uintptr {
		if f := required(name); f.address != 0 {
			return uintptr(int32(invoke(f.address)))
		}
		return 0
	}
	l := &library{
		installation: i,
		dispatch:     required("torch_call_dispatcher"),
		newList:      required("torch_new_list_reserve_size"),
		pushBack:     required("torch_list_push_back"),
		threads:      required("torch_get_num_threads"),
		newHandle:    required("aoti_torch_new_tensor_handle"),
		deleteTensor: required("aoti_torch_delete_tensor_object"),
		empty:        required("aoti_torch_empty_strided"),
		emptyPinned:  required("aoti_torch_empty_strided_pinned"),
		reinterpret:  required("aoti_torch__reinterpret_tensor"),
		dataPointer:  required("aoti_torch_get_data_ptr"),
		copy:         required("aoti_torch_copy_"),
		zero:         required("aoti_torch_zero_"),
		cpuProduct:   required("aoti_torch_cpu_mm_out"),
		cpu:          number("aoti_torch_device_type_cpu"),
		cuda:         number("aoti_torch_device_type_cuda"),
		float32:      number("aoti_torch_dtype_float32"),
		int64:        number("aoti_torch_dtype_int64"),
		bool:         number("aoti_torch_dtype_bool"),
		malloc:       function{"malloc", lookUpMalloc()},
		setThreads:   required(mangled("_ZN2at15set_num_threadsEi", "?set_num_threads@at@@YAXH@Z")),
	}
	l.flushDenormals.address = lookUp(handle, mangled("_ZN2at7Context16setFlushDenormalEb", "?setFlushDenormal@Context@at@@SA_N_N@Z"))
	l.context.address = lookUp(handle, mangled("_ZN2at13globalContextEv", "?globalContext@at@@YAAEAVContext@1@XZ"))
	l.allowTF32.address = lookUp(handle, mangled("_ZN2at7Context18setAllowTF32CuBLASEb", "?setAllowTF32CuBLAS@Context@at@@QEAAX_N@Z"))
	fill := required("aoti_torch_aten_fill__Scalar")
	if found.missing != "" {
		return nil, fmt.Errorf("it has no %s: install PyTorch 2.10 or newer", found.missing)
	}
	bind(&l.fill, fill.address)
	return l, nil
}

func mangled(itanium, microsoft string) string {
	if runtime.GOOS == "windows" {
		return microsoft
	}
	return itanium
}

// loadCUDA finds the functions of the CUDA library, if there is a GPU of that index.
func (l *library) loadCUDA(index int) error {
	path := l.file("torch_cuda")
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("the libtorch in %s has no %s: install a CUDA build of PyTorch, or name one in %s",
			l.installation, filepath.Base(path), folderVariable)
	}
	if err := checkGPU(index); err != nil || l.cudaGuard.address != 0 {
		return err
	}
	handle, err := openShared(path)
	if err != nil {
		return err
	}
	cuda := symbols{handle: handle}
	guard, product := cuda.require("aoti_torch_create_cuda_guard"), cuda.require("aoti_torch_cuda_mm_out")
	if cuda.missing != "" {
		return fmt.Errorf("%s has no %s", path, cuda.missing)
	}
	l.cudaGuard, l.cudaProduct = guard, product
	return nil
}
