package news

import (
	"fmt"
	"math"
	"strings"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

// read returns the demand and the servers' state in an observation.
func (c *Config) read(observation []float64) (demand float64, s service) {
	for server := range c.Servers {
		flag := func(field int) set {
			if at := 1 + server*serverFields + field; at < len(observation) && observation[at] > 0 {
				return only(server)
			}
			return 0
		}
		s.Pool.Running |= flag(0)
		s.Pool.Multimedia |= flag(1)
		for f := range s.Status {
			s.Status[f] |= flag(2 + f)
		}
	}
	return observation[0], s
}

func (c *Config) headline(demand float64, s *service) string {
	capacity, cost := c.total(s.Pool, &s.Status)
	return fmt.Sprintf("demand %v, capacity %v, cost %d of %d", demand, float64(capacity)/parts, cost, c.Budget)
}

func (s *service) mode(server int) string {
	if s.Pool.Multimedia.has(server) {
		return fidelityNames[high]
	}
	return fidelityNames[low]
}

func (s *service) faults(server int) []string {
	var names []string
	for f, servers := range s.Status {
		if servers.has(server) {
			names = append(names, faultNames[f])
		}
	}
	return names
}

// length is that of a server's bar, as a share of the largest's.
func (c *Config) length(server int) float64 {
	largest := 0
	for _, other := range c.Servers {
		largest = max(largest, other.Capacity)
	}
	return float64(c.Servers[server].Capacity) / float64(largest)
}

// Legend explains the symbols of [Config.Draw].
func (c *Config) Legend() string {
	return "# running   . idle; a bar is as long as its server's capacity, and is followed by its mode and faults"
}

// Draw pictures a state of the game as lines of text.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	const width = 12
	demand, s := c.read(state.Observation)
	lines := []string{" " + c.headline(demand, &s)}
	for server := range c.Servers {
		symbol := "."
		if s.Pool.Running.has(server) {
			symbol = "#"
		}
		bar := strings.Repeat(symbol, int(math.Ceil(width*c.length(server))))
		line := fmt.Sprintf(" s%-2d %-*s %-10s %s", server, width, bar, s.mode(server), strings.Join(s.faults(server), " "))
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return strings.Join(lines, "\n") + "\n"
}

// Illustrate pictures the proxy and its servers, one in each row.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	const proxyX, barX, barWidth, text = 1.0, 3.6, 3.0, 0.3
	now := episode[len(episode)-1]
	demand, s := c.read(now.Observation)
	rows := float64(len(c.Servers))
	canvas.Width, canvas.Height = 11, rows+1
	canvas.Label(drawing.Style{Tone: drawing.Solid}, canvas.Width/2, rows+0.5, 0.4, c.headline(demand, &s))
	for server := range c.Servers {
		y, style := rows-0.5-float64(server), drawing.Style{Name: "idle server", Tone: drawing.Backdrop}
		switch running := s.Pool.Running.has(server); {
		case s.Status.failed().has(server):
			style = drawing.Style{Name: "failed server", Tone: drawing.Hazard}
		case running && s.Pool.Multimedia.has(server):
			style = drawing.Style{Name: "serves multimedia", Tone: drawing.Good}
		case running:
			style = drawing.Style{Name: "serves text", Tone: drawing.Solid}
		}
		if s.Pool.Running.has(server) {
			canvas.Arrow(drawing.Style{Name: "requests", Tone: drawing.System}, proxyX, rows/2, barX-0.7, y)
		}
		canvas.Label(drawing.Style{Tone: drawing.Solid}, barX-0.35, y, text, fmt.Sprintf("s%d", server))
		canvas.Box(style, barX, y-0.3, barWidth*c.length(server), 0.6)
		if faults := s.faults(server); len(faults) > 0 {
			line := strings.Join(faults, " ")
			canvas.Label(drawing.Style{Name: "faults", Tone: drawing.Tester}, 8.8, y, min(text, 7/float64(len(line))), line)
		}
	}
	proxy := drawing.Style{Name: "proxy", Tone: drawing.System}
	if now.Failed {
		proxy = drawing.Style{Name: "failure", Tone: drawing.Failure}
	}
	canvas.Disc(proxy, proxyX, rows/2, 0.45)
}
