package stl

import (
	"encoding/binary"
	"errors"
)

var errDamaged = errors.New("the snapshot is damaged")

// AppendSnapshot appends all that the monitor remembers of its trace.
func (m *Monitor) AppendSnapshot(to []byte) []byte {
	put := func(value any) { to, _ = binary.Append(to, binary.LittleEndian, value) }
	put(&m.clock)
	put(m.newest)
	for _, c := range m.clauses {
		put(&c.progress)
		put(uint64(len(c.times)))
		put(c.times)
		for _, s := range c.all {
			if s.operator.isComparison() {
				put(s.values)
			}
		}
	}
	return to
}

// Restore reads what a monitor of the same formula appended, and returns what follows it.
func (m *Monitor) Restore(snapshot []byte) (rest []byte, err error) {
	get := func(value any) {
		size, failed := binary.Decode(snapshot, binary.LittleEndian, value)
		if snapshot = snapshot[size:]; failed != nil {
			err = errDamaged
		}
	}
	m.Reset()
	get(&m.clock)
	get(m.newest)
	for _, c := range m.clauses {
		var count uint64
		get(&c.progress)
		if get(&count); count > uint64(len(snapshot)) {
			return nil, errDamaged
		}
		c.times = resized(c.times, int(count))
		get(c.times)
		for _, s := range c.all {
			if s.operator.isComparison() {
				s.values = resized(s.values, int(count))
				get(s.values)
			}
		}
	}
	return snapshot, err
}
