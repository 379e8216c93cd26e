package report

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/internal/parallel"
)

// These keep a page under 5 MB, and quick to write.
const (
	listingBytes   = 1_200_000
	recordingBytes = 2_500_000
	// readBytes bounds the large case files that are read whole.
	readBytes = 16 << 20
)

// player is what the page's script needs to step through cases.
type player struct {
	Groups []string          `json:"groups"`
	Cases  []json.RawMessage `json:"cases"`
	// Recordings has one for each case, or null.
	Recordings []json.RawMessage `json:"recordings"`
	// Recordings share their shapes and names, and refer to them by index.
	Shapes shared[drawing.Shape] `json:"shapes"`
	Names  shared[string]        `json:"names"`
}

// shared numbers distinct values, and knows how much room they take.
type shared[T comparable] struct {
	// shown makes a value fit for the page.
	shown   func(T) T
	numbers map[T]int
	encoded []json.RawMessage
	bytes   int
}

func share[T comparable](shown func(T) T) shared[T] {
	return shared[T]{shown: shown, numbers: map[T]int{}}
}

func (s *shared[T]) number(value T) int {
	number, known := s.numbers[value]
	if !known {
		// A shape that is not at finite coordinates becomes null.
		text, _ := json.Marshal(s.shown(value))
		number, s.encoded, s.bytes = len(s.encoded), append(s.encoded, text), s.bytes+len(text)+1
		s.numbers[value] = number
	}
	return number
}

func (s shared[T]) MarshalJSON() ([]byte, error) { return json.Marshal(s.encoded) }

// newPlayer fills the page's room for cases. The groups take turns, riskiest first.
func (p *runPage) newPlayer(listed []*listing) *player {
	listed = slices.DeleteFunc(listed, func(l *listing) bool { return l.group.Rank == 0 })
	if len(listed) == 0 {
		return nil
	}
	slices.SortStableFunc(listed, func(a, b *listing) int { return cmp.Compare(a.group.Rank, b.group.Rank) })
	listed = takeTurns(listed, func(l *listing) *group { return l.group })
	readLarge(listed)
	pl := &player{Names: share(name), Shapes: share(func(shape drawing.Shape) drawing.Shape {
		shape.Name, shape.Text = name(shape.Name), name(shape.Text)
		return shape
	})}
	for _, g := range p.Groups {
		pl.Groups = append(pl.Groups, g.Name)
	}
	room := listingBytes
	for i, l := range listed {
		l.Group, l.Command = l.group.Rank-1, p.repeatCommand(l.path)
		text, _ := json.Marshal(l)
		if room -= len(text) + len(",,null"); room < 0 {
			p.leaveOut("%s in failures/, for lack of room.", count(len(listed)-i, "case"))
			listed = listed[:i]
			break
		}
		pl.Cases, l.group.Cases, l.group.Command = append(pl.Cases, text), l.group.Cases+1, cmp.Or(l.group.Command, l.Command)
	}
	p.Cases = int64(len(listed))
	if stored := p.tally.DistinctFailures - p.Cases; stored > 0 {
		p.leaveOut("%s with no case here. A run stores at most keep.cases; findings/ lists every failure.", count(stored, "distinct failure"))
	}
	p.recordAll(pl, listed)
	return pl
}

func readLarge(listed []*listing) {
	var chosen []*listing
	room := int64(readBytes)
	for _, l := range listed {
		if l.whole == nil && l.size <= room {
			chosen, room = append(chosen, l), room-l.size
		}
	}
	parallel.Each(chosen, func(_ int, l *listing) { l.readWhole() })
}

func (p *runPage) recordAll(pl *player, listed []*listing) {
	pl.Recordings = make([]json.RawMessage, len(listed))
	recorder := &recorder{player: pl, spec: p.spec.WithoutBudget(), illustrator: p.run.Illustrator}
	used, missing, thinned, narrowed := 0, len(listed), 0, 0
	for i, l := range listed {
		shapes, names := len(pl.Shapes.encoded), len(pl.Names.encoded)
		r := recorder.record(l.whole)
		if r == nil {
			continue
		}
		text, _ := json.Marshal(r)
		if used += len(text); used+pl.Shapes.bytes+pl.Names.bytes > recordingBytes {
			pl.Shapes.encoded, pl.Names.encoded = pl.Shapes.encoded[:shapes], pl.Names.encoded[:names]
			break
		}
		pl.Recordings[i], missing = text, missing-1
		thinned, narrowed = thinned+min(l.Length+1-len(r.Steps), 1), narrowed+min(r.Hidden, 1)
	}
	if missing > 0 {
		p.leaveOut("The steps of %s, which did not fit or have no usable trace. Their commands replay them.", count(missing, "case"))
	}
	if thinned > 0 {
		p.leaveOut("Some steps of %s: the player has the last %d, and %d spread over the rest.", count(thinned, "long case"), lastFrames, earlyFrames)
	}
	if narrowed > 0 {
		p.leaveOut("Some fields of %s: the player has %d, those that change first.", count(narrowed, "case"), maxSignals)
	}
}
