package cell

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// usage is how the installed roles use the plant.
type usage struct {
	// parts has 1 for each fault whose part some role relies on.
	parts         []float64
	roles, routes int
}

func (u *usage) copyFrom(other *usage) {
	u.parts, u.roles, u.routes = append(u.parts[:0], other.parts...), other.roles, other.routes
}

func (u *usage) measure(w *world) {
	u.parts, u.roles, u.routes = append(u.parts[:0], make([]float64, len(w.faults))...), 0, 0
	var working, handing set
	for t, chain := range w.roles {
		u.roles += len(chain)
		for i := range chain {
			r := &chain[i]
			if working |= only(r.agent); len(chain) > 1 {
				handing |= only(r.agent)
			}
			u.addRole(w, &w.tasks[t], r)
		}
	}
	for i := range w.faults {
		switch f := &w.faults[i]; f.kind {
		case deadRobot, deadCart:
			u.parts[i] = float64(working >> f.owner & 1)
		case cutOffRobot:
			u.parts[i] = float64(handing >> f.owner & 1)
		}
	}
}

func (u *usage) addRole(w *world, task *task, r *role) {
	if route := w.routeOf(r); route != nil && u.parts[route.fault] == 0 {
		u.parts[route.fault] = 1
		u.routes++
	}
	for rest := r.applies; rest != 0; rest &= rest - 1 {
		for _, t := range task.steps[rest.first()].tools {
			if tool := &w.tools[t]; tool.robot == r.agent && tool.breaks {
				u.parts[tool.fault] = 1
			}
		}
	}
}

// view divides an observation into its sections.
type view struct {
	// failed and inUse go by fault, and pieces by agent. Only pills have stock, which
	// goes by the fault that drains it, and ordered, for the tasks after the first.
	failed, inUse, providers, pieces, stock, ordered []float64
}

func (v *view) divide(p *plant, observation []float64) {
	take := func(count int) (section []float64) {
		section, observation = observation[:count], observation[count:]
		return section
	}
	v.failed, v.inUse, v.providers, v.pieces = take(len(p.faults)), take(len(p.faults)), take(p.allSteps), take(len(p.agents))
	v.ordered = take(len(p.tasks) - 1)
	v.stock = observation
}

func (r *rules) observationFields() (fields []env.Field) {
	add := func(highest int, name ...any) {
		fields = append(fields, env.Field{Name: fmt.Sprint(name...), Max: float64(highest)})
	}
	for _, state := range []string{"failed: ", "in use: "} {
		for _, f := range r.faults {
			add(1, state, f.part)
		}
	}
	for _, task := range r.tasks {
		for s, step := range task.steps {
			add(len(step.tools), "providers: ", task.name, " ", s, " ", step.capability)
		}
	}
	for _, agent := range r.agents {
		add(r.settings.Workpieces, "workpieces: ", agent)
	}
	for _, task := range r.tasks[1:] {
		add(1, "ordered: ", task.name)
	}
	for _, f := range r.faults {
		if r.isStock(f) {
			add(int(r.tools[f.index].stock), "stock: ", f.part)
		}
	}
	return fields
}

func (p *plant) measurementFields() []env.Field {
	return []env.Field{
		{Name: "margin", Max: float64(p.widestMargin())},
		{Name: "spare_providers", Max: float64(p.widestMargin() - 1 - len(p.routes))},
		{Name: "spare_routes", Max: float64(len(p.routes))},
		{Name: "roles", Max: math.Inf(1)},
	}
}

func (p *plant) widestMargin() int {
	margin := 1 + len(p.routes)
	for _, task := range p.tasks {
		for _, step := range task.steps {
			margin += len(step.tools) - 1
		}
	}
	return margin
}

func (l *lane) report(out *env.State) {
	w, v := l.world, new(view)
	v.divide(l.plant, out.Observation)
	l.model.refresh()
	causes, flags := out.Mask[1:][:len(w.failed)], v.failed[:len(w.failed)]
	for f, failed := range w.failed {
		flags[f], causes[f] = numeric.Truth(failed), !failed
	}
	rest := out.Mask[1+len(w.failed):]
	for i, m := range l.moves[1+len(w.failed):] {
		rest[i] = l.allows(m)
	}
	copy(v.inUse, l.usage.parts)
	copy(v.providers, l.model.providers)
	clear(v.pieces)
	for _, piece := range w.pieces {
		v.pieces[piece.at]++
	}
	for t := range v.ordered {
		v.ordered[t] = numeric.Truth(w.ordered[t+1])
	}
	for f := range v.stock {
		v.stock[f] = float64(w.stock[l.faults[f].index])
	}

	spareRoutes := max(l.model.openRoutes-l.usage.routes, 0)
	margin := 1 + l.model.spareProviders + spareRoutes
	if len(out.Failures) > 0 {
		margin = 0
	} else if !l.model.solvable {
		// Past the boundary there is nothing left to get wrong.
		margin = l.widestMargin()
	}
	*(*[4]float64)(out.Measurements) = [4]float64{float64(margin), float64(l.model.spareProviders), float64(spareRoutes), float64(l.usage.roles)}
}
