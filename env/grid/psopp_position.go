package grid

// position is a structure whose parts can be replaced in time proportional to their sizes.
type position struct {
	trust []float64
	// arena holds the parts' members, and those of former parts until it is full.
	arena, spare []plant
	parts        []part
	moments
}

type part struct {
	start, end   int32
	sum, squares float64
}

func newPosition(plants int) position {
	const room = 4
	return position{arena: make([]plant, 0, room*plants), spare: make([]plant, 0, room*plants), parts: make([]part, 0, plants/2)}
}

func (p *position) members(i int) []plant { return p.arena[p.parts[i].start:p.parts[i].end] }

func (p *position) size(i int) int { return int(p.parts[i].end - p.parts[i].start) }

func (p *position) load(s *structure, trust []float64) {
	p.trust, p.arena, p.parts, p.moments = trust, p.arena[:0], p.parts[:0], moments{}
	for i := range s.count() {
		p.add(s.part(i))
	}
}

func (p *position) copyFrom(other *position) {
	p.arena, p.parts, p.moments = append(p.arena[:0], other.arena...), append(p.parts[:0], other.parts...), other.moments
}

// add takes members that do not lie in the arena.
func (p *position) add(members []plant) {
	if len(p.arena)+len(members) > cap(p.arena) {
		p.compact()
	}
	added := part{start: int32(len(p.arena)), end: int32(len(p.arena) + len(members))}
	added.sum, added.squares = sums(members, p.trust)
	p.arena, p.parts = append(p.arena, members...), append(p.parts, added)
	p.include(1, len(members), added.sum, added.squares)
}

// remove puts the last part in the place of part i.
func (p *position) remove(i int) {
	p.include(-1, p.size(i), p.parts[i].sum, p.parts[i].squares)
	last := len(p.parts) - 1
	p.parts[i], p.parts = p.parts[last], p.parts[:last]
}

func (p *position) removeBoth(i, j int) {
	p.remove(max(i, j))
	p.remove(min(i, j))
}

func (p *position) compact() {
	packed := p.spare[:0]
	for i := range p.parts {
		start := len(packed)
		packed = append(packed, p.members(i)...)
		p.parts[i].start, p.parts[i].end = int32(start), int32(len(packed))
	}
	p.arena, p.spare = packed, p.arena
}
