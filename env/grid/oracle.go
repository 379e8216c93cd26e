package grid

import "github.com/gauntlet/gauntlet/env/corridor"

// model is the oracle's knowledge of a grid. It shares no code with the mechanisms.
type model struct {
	*world
	seen  [maxPlants]bool
	owner [maxPlants]int
}

func (m *model) Installed() *structure { return &m.installed }

// Check holds only PSOPP to the bounds, since SPADA knows none.
func (m *model) Check(s *structure) corridor.Violation {
	b := m.values.bounds()
	clear(m.seen[:b.plants])
	for _, member := range s.members {
		if m.seen[member] {
			return corridor.Violation{Constraint: "a plant is in two places"}
		}
		m.seen[member] = true
	}
	if len(s.members) < b.plants {
		return corridor.Violation{Constraint: "a plant is left out"}
	}
	if m.Mechanism == spadaName {
		return corridor.Violation{}
	}
	if s.count() < b.minCount || s.count() > b.maxCount {
		return corridor.Violation{Constraint: "the count is out of bounds"}
	}
	for i := range s.count() {
		if size := len(s.part(i)); size < b.minSize || size > b.maxSize {
			return corridor.Violation{Constraint: "a size is out of bounds"}
		}
	}
	return corridor.Violation{}
}

func (m *model) Solvable() bool {
	b := m.values.bounds()
	for count := b.minCount; count <= b.maxCount; count++ {
		if count*b.minSize <= b.plants && b.plants <= count*b.maxSize {
			return true
		}
	}
	return m.Mechanism == spadaName
}

func (m *model) Differs(computed *structure) corridor.Violation {
	if computed.count() != m.installed.count() {
		return corridor.Violation{Constraint: "count"}
	}
	for i := range m.installed.count() {
		for _, member := range m.installed.part(i) {
			m.owner[member] = i
		}
	}
	for i := range computed.count() {
		members := computed.part(i)
		for _, member := range members {
			if owner := m.owner[member]; owner != m.owner[members[0]] || len(m.installed.part(owner)) != len(members) {
				return corridor.Violation{Constraint: "members"}
			}
		}
	}
	return corridor.Violation{}
}

func (m *model) Need() (corridor.Need, string) {
	switch {
	case m.dissimilarity > m.limit():
		return corridor.Due, "dissimilarity"
	case !m.Late.MaxSpan(m.Scheduling.MostLate, m.Scheduling.Span):
		return corridor.Due, "late schedules"
	}
	return corridor.Needless, ""
}
