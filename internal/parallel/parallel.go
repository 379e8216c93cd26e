// Package parallel spreads independent pieces of work over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do with each item and its position, in no set order, and returns when all calls have.
func Each[T any](items []T, do func(i int, item T)) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
				do(i, items[i])
			}
		})
	}
	workers.Wait()
}
