package grid

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/gauntlet/gauntlet/env"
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
	if err != nil || !l.restoreChoices(&h) || l.configured() && !l.restoreGrid(&h, snapshot[size:]) {
		l.begin(0)
		return env.ErrBadSnapshot
	}
	return nil
}

// restoreChoices reports whether the tester could have made them.
func (l *lane) restoreChoices(h *header) bool {
	if int(h.Chosen) > len(l.asks) {
		return false
	}
	l.forget(h.Seed)
	allowed := l.ranges()
	for _, p := range l.asks[:h.Chosen] {
		if l.values[p] = int(h.Values[p]); l.values[p] < allowed[p][0] || l.values[p] > allowed[p][1] {
			return false
		}
	}
	l.chosen = int(h.Chosen)
	open := l.open()
	if _, blocked := open.obstacle(open[plants][0], l.FixedCount); blocked && l.chosen > 0 {
		return false
	}
	l.prepare()
	return true
}

func (l *lane) restoreGrid(h *header, rest []byte) bool {
	l.progress, l.installed.ends = h.Progress, slices.Grow(l.installed.ends[:0], int(h.Parts))[:h.Parts]
	for _, data := range []any{l.trust, l.installed.members, l.installed.ends} {
		size, err := binary.Decode(rest, binary.LittleEndian, data)
		if err != nil {
			return false
		}
		rest = rest[size:]
	}
	for _, sky := range l.Skies {
		if int(slices.Max(sky[:])) >= len(l.Weather.States) {
			return false
		}
	}
	// NaN fails these comparisons too.
	trusted := slices.Min(l.trust) >= 0 && slices.Max(l.trust) <= 1 && l.Lowest >= 0 && l.Lowest <= 1
	if !trusted || !l.installed.isPartitioning() {
		return false
	}
	l.measure()
	l.rank()
	return l.nature.UnmarshalBinary(h.Nature[:]) == nil && l.chance.UnmarshalBinary(h.Chance[:]) == nil
}
