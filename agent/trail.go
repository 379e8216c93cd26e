package agent

import (
	"cmp"

	"github.com/gauntlet/gauntlet/env"
)

// trail keeps bookmarks along one path of moves, the deepest if they do not all fit.
type trail struct {
	Path []int
	// Marks has the mark of depth d at d modulo its length. Its bookmark's number is 1 more.
	Marks []mark
}

// mark is a moment after Depth moves, or unused if that is 0. Trace has the actions up to it.
type mark struct {
	Depth int
	Trace []float32
}

func newTrail(spec *env.Spec) trail {
	if !spec.Snapshots {
		return trail{}
	}
	// A bookmark holds the episode that led to it.
	const floats, most = 16 << 20, 32
	episode := cmp.Or(spec.Horizon, 1000) * (len(spec.Observation) + len(spec.Measurements) + 4)
	return trail{Marks: make([]mark, min(max(floats/episode, 2), most))}
}

// nearest returns the deepest mark on a path and its bookmark's number, or zeros.
func (t *trail) nearest(path []int) (int, mark) {
	for depth := sharedLength(t.Path, path); depth > 0; depth-- {
		if slot := depth % len(t.Marks); t.Marks[slot].Depth == depth {
			return slot + 1, t.Marks[slot]
		}
	}
	return 0, mark{}
}

// keep marks the end of a path, and returns the bookmark to make for that, or 0.
func (t *trail) keep(path []int, trace []float32) int {
	if len(t.Marks) == 0 || len(path) == 0 {
		return 0
	}
	if shared := sharedLength(t.Path, path); shared < len(path) {
		t.forget(shared)
		t.Path = append(t.Path, path[shared:]...)
	}
	slot := len(path) % len(t.Marks)
	kept := &t.Marks[slot]
	if kept.Depth == len(path) {
		return 0
	}
	kept.Depth, kept.Trace = len(path), append(kept.Trace[:0], trace...)
	return slot + 1
}

// forget drops what lies beyond depth.
func (t *trail) forget(depth int) {
	for ; len(t.Path) > depth; t.Path = t.Path[:len(t.Path)-1] {
		if kept := &t.Marks[len(t.Path)%len(t.Marks)]; kept.Depth > depth {
			kept.Depth = 0
		}
	}
}

func sharedLength(a, b []int) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
