package cell

import (
	"fmt"
	"math"
	"strings"
)

// condition is the state of a part, as drawings show it.
type condition int

const (
	idle condition = iota
	inUse
	failed
)

// scene reads an observation for the drawings.
type scene struct {
	*rules
	view
}

// sceneOf returns nil if the config or the observation is unfit.
func sceneOf(config configurable, observation []float64) *scene {
	r, err := config.rules()
	if err != nil || len(observation) < len(r.observationFields()) {
		return nil
	}
	s := &scene{rules: r}
	s.divide(r.plant, observation)
	return s
}

func (s *scene) condition(fault int) condition {
	switch {
	case fault == noFault:
		return idle
	case s.failed[fault] > 0:
		return failed
	case s.inUse[fault] > 0:
		return inUse
	}
	return idle
}

// conditionOf is that of the part of an agent that a kind of fault stops.
func (s *scene) conditionOf(a agent, kind faultKind) condition {
	for i, f := range s.faults {
		if f.kind == kind && f.owner == a {
			return s.condition(i)
		}
	}
	return idle
}

func (s *scene) routeCondition(r route) condition {
	if s.conditionOf(r.cart, deadCart) == failed {
		return failed
	}
	return s.condition(r.fault)
}

func (s *scene) toolName(t tool) string {
	if t.stock > 0 {
		return fmt.Sprintf("%s %.0f", t.capability, s.stock[t.fault])
	}
	return t.capability
}

func (s *scene) workpieces(a agent) int {
	return int(math.Round(min(max(s.pieces[a], 0), float64(s.settings.Workpieces))))
}

// orders lists the recipes in production. A cell has none.
func (s *scene) orders() string {
	if !s.oneWay {
		return ""
	}
	names := []string{s.tasks[0].name}
	for t, ordered := range s.ordered {
		if ordered > 0 {
			names = append(names, s.tasks[t+1].name)
		}
	}
	return "in production: " + strings.Join(names, ", ")
}
