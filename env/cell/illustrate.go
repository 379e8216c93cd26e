package cell

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gauntlet/gauntlet/drawing"
)

// Sizes on the canvas, whose points are complex numbers here.
const (
	robotRadius = 0.42
	lineHeight  = 0.3
	textHeight  = 0.26
)

var (
	styles     = [...]drawing.Style{idle: {Name: "idle", Tone: drawing.Solid}, inUse: {Name: "in use", Tone: drawing.System}, failed: {Name: "failed", Tone: drawing.Hazard}}
	pieceStyle = drawing.Style{Name: "workpiece", Tone: drawing.Good}
	plainStyle = drawing.Style{Tone: drawing.Solid}
)

// Illustrate pictures the robots on a circle, joined by their routes.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	illustrate(c, canvas, episode[len(episode)-1])
}

// Illustrate pictures the stations from left to right, by their distance from a loader.
func (c *PillsConfig) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	illustrate(c, canvas, episode[len(episode)-1])
}

type picture struct {
	*scene
	*drawing.Canvas
	// places holds where each robot is, and captions where its tools are listed.
	places, captions []complex128
}

func illustrate(config configurable, canvas *drawing.Canvas, now drawing.Moment) {
	s := sceneOf(config, now.Observation)
	if s == nil {
		return
	}
	p := picture{scene: s, Canvas: canvas, places: make([]complex128, s.robots), captions: make([]complex128, s.robots)}
	if s.oneWay {
		p.arrangeInColumns()
		p.write(plainStyle, complex(p.Width/2, p.Height-lineHeight), s.orders())
	} else {
		p.arrangeInCircle()
	}
	p.drawRoutes()
	for robot := range agent(s.robots) {
		p.drawRobot(robot, now.Failed)
	}
}

// captionHeight is that of the longest list of tools.
func (p *picture) captionHeight() float64 {
	counts := make([]int, p.robots)
	for _, t := range p.tools {
		counts[t.robot]++
	}
	return float64(slices.Max(counts)+1) * lineHeight
}

func (p *picture) arrangeInCircle() {
	const captionWidth = 1.5
	caption := p.captionHeight()
	radius := max(2, float64(p.robots)*max(caption, captionWidth)/(2*math.Pi))
	p.Width, p.Height = 2*(radius+robotRadius+captionWidth), 2*(radius+robotRadius+caption)
	for robot := range p.robots {
		outward := cmplx.Rect(1, 3*math.Pi/4-2*math.Pi*float64(robot)/float64(p.robots))
		p.places[robot] = complex(p.Width/2, p.Height/2) + outward*complex(radius, 0)
		// The caption's box just clears the robot.
		clearance := min((robotRadius+captionWidth/2)/math.Abs(real(outward)), (robotRadius+caption/2)/math.Abs(imag(outward)))
		p.captions[robot] = p.places[robot] + outward*complex(clearance, 0)
	}
}

func (p *picture) arrangeInColumns() {
	const columnWidth = 2.2
	var columns []set
	var ring, placed set
	for _, t := range p.tasks[0].steps[0].tools {
		ring |= only(p.tools[t].robot)
	}
	for stations := set(1)<<p.robots - 1; placed != stations; {
		if ring == 0 {
			ring = stations &^ placed
		}
		columns, placed, ring = append(columns, ring), placed|ring, 0
		for _, r := range p.routes {
			if placed.has(r.from) && !placed.has(r.to) {
				ring |= only(r.to)
			}
		}
	}
	caption, rows := p.captionHeight(), 0
	for _, column := range columns {
		rows = max(rows, column.size())
	}
	rowHeight := 2*robotRadius + 2*caption + lineHeight
	p.Width, p.Height = columnWidth*float64(len(columns)), rowHeight*float64(rows)+2*lineHeight
	for x, column := range columns {
		for y, robot := range slices.Collect(column.all()) {
			p.places[robot] = complex(columnWidth*(float64(x)+0.5), rowHeight*(float64(rows-y)-0.5))
			// Captions face away from the middle, where the belts cross.
			p.captions[robot] = p.places[robot] + complex(0, math.Copysign(robotRadius+caption/2, float64(rows-2*y-1)))
		}
	}
}

func (p *picture) write(style drawing.Style, at complex128, text string) {
	p.Label(style, real(at), imag(at), textHeight, text)
}

func (p *picture) drawWorkpieces(a agent, centre complex128) {
	const radius, shown = 0.09, 5
	count := min(p.workpieces(a), shown)
	for i := range count {
		p.Disc(pieceStyle, real(centre)+2*radius*(float64(i)-float64(count-1)/2), imag(centre), radius)
	}
}

func (p *picture) drawRoutes() {
	const gap, mostNamed = 0.22, 12
	lanes, loaded := map[set]int{}, set(0)
	for _, r := range p.routes {
		// Routes between the same robots run side by side.
		ends := only(r.from) | only(r.to)
		lane := lanes[ends]
		lanes[ends]++
		from, to := p.places[r.from], p.places[r.to]
		along := cmplx.Rect(1, cmplx.Phase(to-from))
		aside := cmplx.Rect(gap*float64((lane+1)/2*(1-lane%2*2)), cmplx.Phase(p.places[max(r.from, r.to)]-p.places[min(r.from, r.to)])+math.Pi/2)
		from, to = from+aside+along*robotRadius, to+aside-along*robotRadius

		state, draw := p.routeCondition(r), p.Line
		if p.oneWay {
			draw = p.Arrow
		}
		style := styles[state]
		if state == idle {
			style = drawing.Style{Name: "spare route", Tone: drawing.Backdrop}
		}
		draw(style, real(from), imag(from), real(to), imag(to))
		if !p.oneWay && len(p.routes) <= mostNamed {
			p.write(styles[state], from+(to-from)*complex(0.2+0.15*float64(lane%4), 0)+along*0.13i, p.agents[r.cart])
		}
		if p.inUse[r.fault] > 0 && !loaded.has(r.cart) {
			loaded |= only(r.cart)
			p.drawWorkpieces(r.cart, from+(to-from)*0.65)
		}
	}
}

func (p *picture) drawRobot(robot agent, failure bool) {
	at, state := p.places[robot], p.conditionOf(robot, deadRobot)
	style := styles[state]
	if failure && state == inUse {
		style = drawing.Style{Name: "failure", Tone: drawing.Failure}
	}
	p.Ring(style, real(at), imag(at), robotRadius)
	p.write(style, at+0.05i, p.agents[robot])
	p.drawWorkpieces(robot, at-0.22i)

	type line struct {
		state condition
		text  string
	}
	var lines []line
	for _, t := range p.tools {
		if t.robot == robot {
			lines = append(lines, line{p.condition(t.fault), p.toolName(t)})
		}
	}
	if p.conditionOf(robot, cutOffRobot) == failed {
		lines = append(lines, line{failed, "cut off"})
	}
	for i, l := range lines {
		p.write(styles[l.state], p.captions[robot]+complex(0, lineHeight*(float64(len(lines)-1)/2-float64(i))), l.text)
	}
}
