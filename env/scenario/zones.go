package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// space is the zones of a machine.
type space struct {
	zones map[string]*zone
	// order has each zone before those inside it.
	order []*zone
	x, y  *variable
}

type zone struct {
	zoneFile
	name, key string
	// path runs from the outermost zone around it to itself.
	path   []*zone
	points [][2]float64
	do     []statement
}

func (z *zoneFile) holds(x, y float64) bool {
	return z.X[0] <= x && x <= z.X[1] && z.Y[0] <= y && y <= z.Y[1]
}

func (z *zoneFile) overlaps(other *zoneFile) bool {
	return z.X[0] < other.X[1] && other.X[0] < z.X[1] && z.Y[0] < other.Y[1] && other.Y[0] < z.Y[1]
}

func (c *compiler) declareSpace(m *machine, written machineFile) {
	m.space = &space{zones: map[string]*zone{}}
	c.declareZones(m.space, m.key+".zones", written.Zones, nil)
	var xs, ys []float64
	for _, state := range m.states {
		z := m.space.zones[state]
		if z == nil {
			key := m.key + ".init"
			if i := slices.IndexFunc(m.arcs, func(arc arcFile) bool { return arc.To == state }); i >= 0 && state != written.Init {
				key = m.arcs[i].key
			}
			c.fail(key, "there is no zone %q; %s", state, setting.Suggest(state, slices.Sorted(maps.Keys(m.space.zones))))
		}
		if c.err != nil {
			return
		}
		scale := *cmp.Or(written.Scale, new(1.0))
		for _, point := range c.representatives(z, written.Stepping) {
			x, y := float64(point[0]*scale)+written.Offset[0], float64(point[1]*scale)+written.Offset[1]
			z.points, xs, ys = append(z.points, [2]float64{x, y}), append(xs, x), append(ys, y)
		}
	}
	if c.err != nil {
		return
	}
	coordinate := func(axis string, values []float64) *variable {
		first := values[0]
		slices.Sort(values)
		v := c.keep(&variable{name: m.name + axis, key: m.key, role: stimulus, values: slices.Compact(values), varies: true})
		c.initial[v.slot] = first
		return v
	}
	m.space.x, m.space.y = coordinate(".x", xs), coordinate(".y", ys)
}

func (c *compiler) declareZones(s *space, key string, written map[string]zoneFile, around []*zone) {
	var siblings []*zone
	for _, name := range c.document.Names(key) {
		z := &zone{zoneFile: written[name], name: name, key: key + "." + name}
		z.path = append(slices.Clip(around), z)
		clash := slices.IndexFunc(siblings, func(other *zone) bool { return z.overlaps(&other.zoneFile) })
		switch parent := z.path[max(len(around)-1, 0)]; {
		case z.X[0] >= z.X[1] || z.Y[0] >= z.Y[1]:
			c.fail(z.key, "needs x and y, each from a lower to a higher value")
		case s.zones[name] != nil:
			c.fail(z.key, "there is already a zone named %q", name)
		case !parent.holds(z.X[0], z.Y[0]) || !parent.holds(z.X[1], z.Y[1]):
			c.fail(z.key, "reaches outside %s", parent.name)
		case clash >= 0:
			c.fail(z.key, "overlaps %s", siblings[clash].name)
		}
		s.zones[name], s.order, siblings = z, append(s.order, z), append(siblings, z)
		c.declareZones(s, z.key+".zones", z.Zones, z.path)
	}
}

// representatives lays a grid, centred on the zone, and keeps the points that are in no inner zone.
func (c *compiler) representatives(z *zone, stepping *float64) (points [][2]float64) {
	step, columns, rows := 0.0, 1.0, 1.0
	if stepping != nil {
		step = *stepping
		columns, rows = math.Ceil((z.X[1]-z.X[0])/step), math.Ceil((z.Y[1]-z.Y[0])/step)
	}
	if columns*rows > maxValues {
		c.fail(z.key, "has more than the limit of %d points; raise stepping", maxValues)
		return nil
	}
	inside := slices.Collect(maps.Values(z.Zones))
	for row := range int(rows) {
		for column := range int(columns) {
			x := (z.X[0] + z.X[1] + float64((float64(2*column+1)-columns)*step)) / 2
			y := (z.Y[0] + z.Y[1] + float64((float64(2*row+1)-rows)*step)) / 2
			if !slices.ContainsFunc(inside, func(inner zoneFile) bool { return inner.holds(x, y) }) {
				points = append(points, [2]float64{x, y})
			}
		}
	}
	if len(points) == 0 {
		c.fail(z.key, "has no point outside its inner zones; give the machine a smaller stepping")
	}
	return points
}

func (c *compiler) compileSpace(m *machine) {
	if m.space == nil {
		return
	}
	for _, z := range m.space.order {
		z.do = c.statements(z.key+".do", z.Do)
	}
}

// landing is one way for an arc to arrive, with what runs before and after the arc's own statements.
type landing struct {
	name          string
	before, after []statement
}

func (m *machine) landings(from, to int) []landing {
	if m.space == nil {
		return []landing{{}}
	}
	left, entered := m.space.zones[m.states[from]], m.space.zones[m.states[to]]
	var after []statement
	for _, z := range entered.path {
		if !slices.Contains(left.path, z) {
			after = append(after, z.do...)
		}
	}
	landings := make([]landing, len(entered.points))
	for i, point := range entered.points {
		landings[i] = landing{name: fmt.Sprintf(" (%.6g, %.6g)", point[0], point[1]), after: after, before: []statement{func(p *play) error {
			p.slots[m.space.x.slot], p.slots[m.space.y.slot] = point[0], point[1]
			return nil
		}}}
	}
	return landings
}

// within compiles the test that a machine is in a zone or one inside it.
func (c *compiler) within(s *scope, who, where term) term {
	i := slices.IndexFunc(c.machines, func(m *machine) bool { return m.variable == who.variable && m.space != nil })
	if i < 0 || !where.literal || where.kind != word {
		return c.refuse(s, "within takes a machine with zones and the name of a zone in quotes")
	}
	m, name := c.machines[i], c.words[int(where.eval(nil))]
	if m.space.zones[name] == nil {
		return c.refuse(s, "there is no zone %q; %s", name, setting.Suggest(name, slices.Sorted(maps.Keys(m.space.zones))))
	}
	var inside []float64
	for state, value := range m.values {
		if slices.Contains(m.space.zones[m.states[state]].path, m.space.zones[name]) {
			inside = append(inside, value)
		}
	}
	return term{kind: boolean, eval: func(v []float64) float64 { return numeric.Truth(slices.Contains(inside, v[m.slot])) }}
}
