package cell

import (
	"encoding/binary"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

func (l *lane) Snapshot() ([]byte, error) {
	c := codec{data: make([]byte, 0, 256)}
	l.world.transfer(&c)
	return c.data, nil
}

func (l *lane) Restore(snapshot []byte) error {
	c := codec{data: snapshot, reading: true}
	if l.world.transfer(&c); c.damaged || len(c.data) > 0 {
		l.world.copyFrom(l.initial)
		return env.ErrBadSnapshot
	}
	for f, failed := range l.world.failed {
		l.world.mark(f, failed)
	}
	l.world.updateOffers()
	l.usage.measure(l.world)
	return nil
}

// transfer writes or reads all of the world that does not follow from the rest.
func (w *world) transfer(c *codec) {
	const longest = 1 << 16
	c.flags(w.failed)
	c.flags(w.ordered)
	for t := range w.stock {
		field(c, &w.stock[t], w.tools[t].stock)
	}
	field(c, &w.halted, w.everyone())
	field(c, &w.pause, longest)
	last := agent(len(w.agents) - 1)
	for t, task := range w.tasks {
		field(c, &w.unstarted[t], task.batch)
		all := firstSteps(len(task.steps))
		for i := range length(c, &w.roles[t]) {
			r := &w.roles[t][i]
			field(c, &r.agent, last)
			field(c, &r.sender, nobody)
			field(c, &r.receiver, nobody)
			field(c, &r.before, all)
			field(c, &r.applies, all)
			field(c, &r.after, all)
		}
	}
	for i := range length(c, &w.pieces) {
		piece := &w.pieces[i]
		field(c, &piece.task, uint8(len(w.tasks)-1))
		field(c, &piece.at, last)
		field(c, &piece.done, firstSteps(maxSteps))
		field(c, &piece.role, longest)
		c.damaged = c.damaged || int(piece.role) >= len(w.roles[piece.task])
	}
}

// codec lets one function describe both directions of a snapshot.
type codec struct {
	data             []byte
	reading, damaged bool
}

func field[T ~uint8 | ~uint16 | ~int32 | ~uint64](c *codec, value *T, highest T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*value))
		return
	}
	read, size := binary.Uvarint(c.data)
	if size <= 0 || read > uint64(highest) {
		read, size, c.damaged = 0, 0, true
	}
	*value, c.data = T(read), c.data[size:]
}

func length[T any](c *codec, list *[]T) int {
	count := int32(len(*list))
	// Each item takes at least a byte.
	field(c, &count, int32(len(c.data)))
	*list = slices.Grow((*list)[:0], int(count))[:count]
	return int(count)
}

func (c *codec) flags(flags []bool) {
	for group := range slices.Chunk(flags, 64) {
		var packed uint64
		for i, flag := range group {
			if flag {
				packed |= 1 << i
			}
		}
		field(c, &packed, 1<<len(group)-1)
		for i := range group {
			group[i] = packed>>i&1 != 0
		}
	}
}
