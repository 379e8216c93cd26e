package scenario

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// errFailed stops the interpreter at a failure of the system under test.
var errFailed = errors.New("the system failed")

// play is the interpreter, which games and explorations share.
type play struct {
	*Model
	slots []float64
	queue []int
	// options has the moves that are possible now, and current the one under way.
	options []*move
	current *move
	failure env.Failure

	labels []int
	inStep []bool
	modes  []*variable

	// system is nil if the model's handlers answer. Rejected is the kind of failure that only it can cause.
	system   System
	rejected int
}

func (m *Model) newPlay() *play {
	p := &play{
		Model: m, slots: slices.Clone(m.initial), queue: make([]int, 0, 64), options: make([]*move, 0, len(m.moves)),
		labels: make([]int, 0, len(m.spec.Labels)), inStep: make([]bool, len(m.spec.Labels)),
	}
	for _, machine := range m.machines {
		if machine.role == adaptation {
			p.modes = append(p.modes, machine.variable)
		}
	}
	p.switchOn(nil)
	return p
}

// switchOn gives the system the config's fault and some more. The first fault stands for having no other.
func (p *play) switchOn(mutants []string) {
	for i, slot := range p.faultSlots {
		p.slots[slot] = numeric.Truth(slices.Contains(mutants, p.faults[i]) || i == p.fault && (i > 0 || len(mutants) == 0))
	}
}

// begin plays from the start to the first decision.
func (p *play) begin(seed int64) error {
	for _, v := range p.state {
		p.slots[v.slot] = p.initial[v.slot]
	}
	p.queue, p.current = p.queue[:0], nil
	p.forgetLabels()
	for _, m := range p.machines {
		if m.labels != nil {
			p.cover(m.labels[0])
		}
	}
	if p.system != nil {
		if err := p.accept(p.system.Reset(seed)); err != nil {
			return err
		}
	}
	return p.proceed(nil)
}

// proceed makes a move, if given one, and then all that leave no choice. At the model's end there are no options.
func (p *play) proceed(m *move) error {
	for unchosen := 0; ; unchosen++ {
		if m != nil {
			p.current = m
			if err := p.execute(m.do); err != nil {
				return err
			}
		}
		if err := p.offer(); err != nil || len(p.options) != 1 {
			return err
		}
		if m = p.options[0]; unchosen == maxUnchosen {
			return p.blame(m.key, "the model made the limit of %d moves without a choice, the last of them %q: %s",
				maxUnchosen, p.spec.Actions.Names[m.action], p.loopCause())
		}
	}
}

func (p *play) loopCause() string {
	if len(p.queue) > 0 {
		return "its events, such as " + p.events[p.queue[0]] + ", never settle"
	}
	return "it loops, and leaves the tester nothing to decide"
}

func (p *play) execute(block []statement) error {
	for _, do := range block {
		if err := do(p); err != nil {
			return err
		}
	}
	return nil
}

// value evaluates the expression at a key.
func (p *play) value(key string, e eval) (float64, error) {
	value := e(p.slots)
	if p.slots[slotTrouble] != 0 {
		p.slots[slotTrouble] = 0
		return 0, p.blame(key, "divides by zero, or has no finite value")
	}
	return value, nil
}

func (p *play) failWith(kind int) error {
	p.failure = env.Failure{Kind: kind, Signature: "start"}
	if p.current != nil {
		p.failure.Signature = p.current.site
	}
	for _, mode := range p.modes {
		p.failure.Signature += ", " + mode.name + "=" + p.words[int(p.slots[mode.slot])]
	}
	return errFailed
}

// offer lists the moves of the first level that has any: initial values, events, time, the net.
func (p *play) offer() error {
	p.options = p.options[:0]
	if i := int(p.slots[p.chosen.slot]); i < len(p.choices) {
		return p.offerValues(i)
	}
	if err := p.offerReactions(); err != nil || len(p.options) > 0 {
		return err
	}
	if err := p.offerTimed(); err != nil || len(p.options) > 0 {
		return err
	}
	for i := range p.rules {
		r := &p.rules[i]
		if value, err := p.value(r.key, r.holds); err != nil {
			return err
		} else if value == 0 {
			return p.blame(r.key, "the model breaks its own rule %q, with %s", r.text, p.showAll(r.reads, p.slots))
		}
	}
	p.coverPairs()
	for _, t := range p.transitions {
		if t.hasTokens(p.slots) {
			if err := p.offerIfAllowed(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *play) offerIfAllowed(m *move) error {
	if m.guard != nil {
		if value, err := p.value(m.key, m.guard); value == 0 {
			return err
		}
	}
	p.options = append(p.options, m)
	return nil
}

func (p *play) offerReactions() error {
	cursor := &p.slots[p.cursor.slot]
	for ; len(p.queue) > 0; p.queue, *cursor = slices.Delete(p.queue, 0, 1), 0 {
		for ; int(*cursor) < len(p.machines); *cursor++ {
			m := p.machines[int(*cursor)]
			for _, arc := range m.triggered[int(p.slots[m.position.slot])] {
				if slices.Contains(arc.events, p.queue[0]) {
					if err := p.offerIfAllowed(arc); err != nil {
						return err
					}
				}
			}
			if len(p.options) > 0 {
				return nil
			}
		}
	}
	return nil
}

func (p *play) offerTimed() error {
	for _, m := range p.machines {
		if m.budget == nil || p.slots[m.budget.slot] == 0 {
			continue
		}
		arcs := m.timed[int(p.slots[m.position.slot])]
		if len(arcs) == 0 {
			p.slots[m.budget.slot] = 0
		}
		for _, arc := range arcs {
			if arc.after <= p.slots[m.budget.slot] && (len(p.options) == 0 || arc.after == p.options[0].after) {
				if err := p.offerIfAllowed(arc); err != nil {
					return err
				}
			}
		}
		if len(p.options) > 0 {
			break
		}
	}
	return nil
}

// weigh gives an option's nominal weight.
func (p *play) weigh(m *move) (float64, error) {
	if m.weight == nil {
		return 1, nil
	}
	weight, err := p.value(m.key, m.weight)
	if weight < 0 {
		return 0, p.blame(m.key, "has the weight %v, which is below 0", weight)
	}
	return weight, err
}

// pack appends the values of variables. With their bytes reversed, small whole numbers are short.
func pack(data []byte, variables []*variable, slots []float64) []byte {
	for _, v := range variables {
		data = binary.AppendUvarint(data, bits.ReverseBytes64(math.Float64bits(slots[v.slot])))
	}
	return data
}

func unpack(data []byte, variables []*variable, slots []float64) (rest []byte, ok bool) {
	for _, v := range variables {
		packed, size := binary.Uvarint(data)
		value := math.Float64frombits(bits.ReverseBytes64(packed))
		if size <= 0 || v.index(value) < 0 {
			return nil, false
		}
		slots[v.slot], data = value, data[size:]
	}
	return data, true
}

// save appends the whole state.
func (p *play) save(data []byte) []byte {
	data = pack(data, p.state, p.slots)
	for _, event := range p.queue {
		data = binary.AppendUvarint(data, uint64(event))
	}
	return data
}

// load undoes save, but leaves the options as they were.
func (p *play) load(data []byte) bool {
	data, ok := unpack(data, p.state, p.slots)
	for p.queue = p.queue[:0]; ok && len(data) > 0; {
		event, size := binary.Uvarint(data)
		if ok = size > 0 && event < uint64(len(p.events)); ok {
			p.queue, data = append(p.queue, int(event)), data[size:]
		}
	}
	return ok
}
