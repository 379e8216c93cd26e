package torch

import (
	"runtime"
	"sync"
	"unsafe"
)

// device is the part of a back end that lives on its thread.
type device struct {
	caller
	work     chan []job
	problems chan any
	// live has each *storage that is not yet freed. The garbage collector takes from it too.
	live sync.Map
	// crowded lists the storages with too many views, to be trimmed between jobs.
	crowded []*storage

	// staging is host memory that transfers pass through, page-locked for a GPU.
	staging       *storage
	stagingFloats []float32

	// Working memory, which no operation expects to keep.
	floats, norm, indices, flags scratch
	// ones and constants keep their values.
	ones      scratch
	constants map[float32]*storage
	hostOne   *storage
}

// stagingSize, 16 MiB, holds the uploads of a large batch.
const stagingSize = 4 << 20

func newDevice(lib *library, where place) *device {
	d := &device{
		caller:    caller{lib: lib, place: where},
		work:      make(chan []job),
		problems:  make(chan any),
		constants: map[float32]*storage{},
	}
	go d.serve()
	return d
}

func (d *device) serve() {
	// Never unlocked, so the thread ends with its settings and serves no other goroutine.
	runtime.LockOSThread()
	for jobs := range d.work {
		d.problems <- d.runAll(jobs)
	}
	for s := range d.live.Range {
		d.release(s.(*storage))
	}
	close(d.problems)
}

// perform runs jobs on the device's thread and returns what one of them panicked with.
func (d *device) perform(jobs []job) any {
	d.work <- jobs
	return <-d.problems
}

func (d *device) stop() {
	close(d.work)
	<-d.problems
}

func (d *device) runAll(jobs []job) (problem any) {
	defer func() { problem = recover() }()
	for i := range jobs {
		jobs[i].run(d, &jobs[i])
		for _, s := range d.crowded {
			d.lib.dropViews(s)
		}
		d.crowded = d.crowded[:0]
	}
	return nil
}

// settings guards libtorch's process-wide settings.
var settings sync.Mutex

func (d *device) prepare(threads int) {
	d.configureThread(threads)
	d.floats.kind, d.norm.kind, d.ones.kind = d.lib.float32, d.lib.float32, d.lib.float32
	d.indices.kind, d.flags.kind = d.lib.int64, d.lib.bool

	// The first kernel starts CUDA, and shows whether this build of libtorch suits the GPU.
	d.constant(0)
	d.hostOne = d.allocate(d.lib.empty, host, d.lib.float32, 1)
	d.fill(d.hostOne.base, 1)

	empty := d.lib.empty
	if d.place.cuda {
		empty = d.lib.emptyPinned
	}
	d.staging = d.allocate(empty, host, d.lib.float32, stagingSize)
	d.call(d.lib.dataPointer, uintptr(d.staging.base), address(&d.data))
	d.stagingFloats = unsafe.Slice(d.data, stagingSize)
}

func (d *device) configureThread(threads int) {
	settings.Lock()
	defer settings.Unlock()
	lib := d.lib
	// Asking runs the thread's lazy set-up, which would otherwise undo the setting later.
	d.create(lib.threads)
	invoke(lib.setThreads.address, uintptr(threads))
	if lib.flushDenormals.address != 0 {
		// The moments of a dead unit decay into denormal numbers, on which a CPU is slow.
		invoke(lib.flushDenormals.address, 1)
	}
	if lib.context.address != 0 && lib.allowTF32.address != 0 {
		// Off is the default, but NVIDIA's containers change it through the environment.
		invoke(lib.allowTF32.address, invoke(lib.context.address), 0)
	}
	if d.place.cuda {
		// Deleting the guard would switch back to GPU 0 and could start a context there.
		d.create(lib.cudaGuard, uintptr(d.place.index))
	}
}
