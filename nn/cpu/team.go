package cpu

import (
	"sync"
	"sync/atomic"
)

const (
	// threadWork is the number of multiplications, about 500 µs of them, that pays for
	// waking one more thread.
	threadWork = 64 << 20
	// leastTaskRows keeps a task long enough to pay for packing its columns.
	leastTaskRows = 96
)

// team computes one product at a time, cut into tasks that are blocks of the result.
// The caller works through the tasks itself, and helpers take what they can. It never
// waits for a helper to start, so busy cores cost little, and a helper that finds no
// task exits, so there is nothing to close.
type team struct {
	job                product
	kernel             *kernel
	workers            []*worker // the first is the caller
	taskRows, rowTasks int
	unclaimed          atomic.Int64
	unfinished         sync.WaitGroup
}

type worker struct {
	blocker
	running atomic.Bool
	// help is made once, because a go statement with arguments allocates.
	help func()
}

func (t *team) hire(k *kernel, threads int) {
	t.kernel = k
	for range threads {
		w := &worker{blocker: blocker{kernel: k}}
		w.help = func() {
			t.work(w)
			w.running.Store(false)
		}
		t.workers = append(t.workers, w)
	}
}

// begin returns the next product, for the caller to fill in c, a and b.
func (t *team) begin(rows, cols, depth int) *product {
	p := &t.job
	p.rows, p.cols, p.depth = rows, cols, depth
	p.start.data, p.gate, p.relu = nil, nil, false
	return p
}

func (t *team) multiply() {
	p := &t.job
	p.sparse = t.kernel.suitsSparse(p) && p.hasManyZeros()
	switch {
	case p.rows == 0 || p.cols == 0:
	case !p.sparse && p.needsNoBlocking():
		t.kernel.multiply(p)
	default:
		t.share()
	}
}

func (t *team) share() {
	p := &t.job
	threads := max(1, min(len(t.workers), p.rows*p.cols*p.depth/threadWork))
	colTasks := divideUp(p.cols, blockCols)
	t.taskRows = blockRows
	if threads > 1 {
		// Several tasks each even out threads that start late.
		t.taskRows = max(leastTaskRows, min(blockRows, p.rows*colTasks/(4*threads)))
	}
	t.taskRows = evenPiece(p.rows, t.taskRows, rowUnit)
	t.rowTasks = divideUp(p.rows, t.taskRows)
	tasks := t.rowTasks * colTasks

	t.unfinished.Add(tasks)
	t.unclaimed.Store(int64(tasks))
	for _, w := range t.workers[1:min(threads, tasks)] {
		if w.running.CompareAndSwap(false, true) {
			go w.help()
		}
	}
	t.work(t.workers[0])
	t.unfinished.Wait()
}

// work reads the job only while it holds a task, so a late helper is harmless.
func (t *team) work(w *worker) {
	for {
		task := int(t.unclaimed.Add(-1))
		if task < 0 {
			return
		}
		w.block.crop(&t.job, task%t.rowTasks*t.taskRows, task/t.rowTasks*blockCols, t.taskRows, blockCols)
		w.multiplyBlock()
		t.unfinished.Done()
	}
}
