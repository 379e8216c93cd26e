package grid

import (
	"encoding/binary"
	"errors"
	"slices"
)

// header starts a snapshot. What the seed and the values decide is built again, not saved.
type header struct {
	Seed          int64
	Chosen, Parts uint16
	Values        [parameterCount]int32
	Progress      progress
	// Nature and Chance are the generators' positions.
	Nature, Chance [20]byte
}

var errDamaged = errors.New("the snapshot is damaged")

func (l *lane) Snapshot() ([]byte, error) {
	h := header{Seed: l.seed, Chosen: uint16(l.chosen)}
	for p, value := range l.values {
		h.Values[p] = int32(value)
	}
	if !l.configured() {
		return binary.Append(nil, binary.LittleEndian, &h)
	}
	nature, err := l.nature.MarshalBinary()
	chance, chanceErr := l.chance.MarshalBinary()
	if err = errors.Join(err, chanceErr); err != nil {
		return nil, err
	}
	h.Parts, h.Progress, h.Nature, h.Chance = uint16(l.installed.count()), l.progress, [20]byte(nature), [20]byte(chance)
	var snapshot []byte
	for _, data := range []any{&h, l.trust, l.installed.members, l.installed.ends} {
		if snapshot, err = binary.Append(snapshot, binary.LittleEndian, data); err != nil {
			return nil, err
		}
	}
	return snapshot, nil
}

func (l *lane) Restore(snapshot []byte) error {
	var h header
	size, err := binary.Decode(snapshot, binary.LittleEndian, &h)
	if err != nil || int(h.Chosen) > len(l.asks) {
		return errDamaged
	}
	l.seed, l.chosen = h.Seed, int(h.Chosen)
	for p, value := range h.Values {
		l.values[p] = int(value)
	}
	if l.prepare(); !l.configured() {
		return nil
	}
	l.progress, l.installed.ends = h.Progress, slices.Grow(l.installed.ends[:0], int(h.Parts))[:h.Parts]
	for _, data := range []any{l.trust, l.installed.members, l.installed.ends} {
		snapshot = snapshot[size:]
		if size, err = binary.Decode(snapshot, binary.LittleEndian, data); err != nil {
			return errDamaged
		}
	}
	l.measure()
	l.rank()
	return errors.Join(l.nature.UnmarshalBinary(h.Nature[:]), l.chance.UnmarshalBinary(h.Chance[:]))
}
