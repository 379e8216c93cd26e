package cell

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/gauntlet/gauntlet/env"
)

// Legend explains the symbols of [Config.Draw] and [PillsConfig.Draw].
func (s *Settings) Legend() string { return "[in use]   !failed   o a workpiece" }

// Draw pictures a state with a line for each robot and each cart.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	return sceneOf(c, state.Observation).text()
}

// Draw pictures a state with a line for each station and the belts that leave it.
func (c *PillsConfig) Draw(state *env.State, _ *env.Action) string {
	return sceneOf(c, state.Observation).text()
}

func (c condition) mark(name string) string {
	return fmt.Sprintf([...]string{idle: "%s", inUse: "[%s]", failed: "!%s"}[c], name)
}

func (s *scene) text() string {
	if s == nil {
		return ""
	}
	var table, picture strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for a := range s.everyone().all() {
		if s.isRobot(a) {
			s.line(columns, a, deadRobot, s.robotParts(a))
		} else if !s.oneWay {
			s.line(columns, a, deadCart, s.cartParts(a))
		}
	}
	_ = columns.Flush()
	for line := range strings.Lines(s.orders() + "\n" + table.String()) {
		if line = strings.TrimSpace(line); line != "" {
			picture.WriteString(" " + line + "\n")
		}
	}
	return picture.String()
}

func (s *scene) line(columns *tabwriter.Writer, a agent, death faultKind, parts []string) {
	fmt.Fprintf(columns, "%s\t%s\t%s\n", s.conditionOf(a, death).mark(s.agents[a]), strings.Join(parts, " "), strings.Repeat("o", s.workpieces(a)))
}

func (s *scene) robotParts(robot agent) (parts []string) {
	for _, t := range s.tools {
		if t.robot == robot {
			parts = append(parts, s.condition(t.fault).mark(s.toolName(t)))
		}
	}
	if s.conditionOf(robot, cutOffRobot) == failed {
		parts = append(parts, failed.mark("transport"))
	}
	for _, r := range s.routes {
		if s.oneWay && r.from == robot {
			parts = append(parts, s.condition(r.fault).mark(">"+s.agents[r.to])+strings.Repeat("o", s.workpieces(r.cart)))
		}
	}
	return parts
}

func (s *scene) cartParts(cart agent) (parts []string) {
	for _, r := range s.routes {
		if r.cart == cart {
			parts = append(parts, s.condition(r.fault).mark(fmt.Sprintf("%d-%d", r.from, r.to)))
		}
	}
	return parts
}
