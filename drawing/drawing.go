// Package drawing lets a system picture itself in reports. The system lays a few
// shapes on a canvas and says what they stand for; the report chooses the colours,
// writes the legend and plays the pictures one after another.
package drawing

import "github.com/gauntlet/gauntlet/env"

// Illustrator is implemented by the options of systems that can be pictured.
type Illustrator interface {
	// Illustrate pictures the last moment of an episode so far, on an empty canvas.
	// The moments have as many values as the system declared, but may come from a
	// file that someone has edited.
	Illustrate(canvas *Canvas, episode []Moment)
}

// Moment is what a system reported after a reset or a step.
type Moment struct {
	Observation, Measurements []float64
	// Action led here. It is nil after a reset.
	Action *env.Action
	Failed bool
}

// Tone is the part that a shape plays, which decides its colour.
type Tone string

// The tones.
const (
	Backdrop Tone = "backdrop"
	Solid    Tone = "solid"
	System   Tone = "system"
	Tester   Tone = "tester"
	Good     Tone = "good"
	Hazard   Tone = "hazard"
	Failure  Tone = "failure"
)

// Style says what a shape stands for. Each Name gets a line in the legend.
type Style struct {
	Name string `json:"name,omitempty"`
	Tone Tone   `json:"tone"`
}

// Shape is one mark on a canvas. The methods of [Canvas] say what its numbers mean.
type Shape struct {
	Kind string     `json:"kind"`
	At   [4]float64 `json:"at"`
	Text string     `json:"text,omitempty"`
	Style
}

// Canvas is measured in units of the system's choosing, from the bottom left corner.
// Later shapes cover earlier ones.
type Canvas struct {
	Width, Height float64
	Shapes        []Shape
}

func (c *Canvas) add(kind string, style Style, text string, at [4]float64) {
	c.Shapes = append(c.Shapes, Shape{Kind: kind, At: at, Text: text, Style: style})
}

// Grid rules the whole canvas into squares.
func (c *Canvas) Grid(side float64) { c.add("grid", Style{Tone: Backdrop}, "", [4]float64{side}) }

// Box fills a rectangle, given its bottom left corner.
func (c *Canvas) Box(style Style, x, y, width, height float64) {
	c.add("box", style, "", [4]float64{x, y, width, height})
}

// Disc fills a circle.
func (c *Canvas) Disc(style Style, x, y, radius float64) {
	c.add("disc", style, "", [4]float64{x, y, radius})
}

// Ring outlines a circle.
func (c *Canvas) Ring(style Style, x, y, radius float64) {
	c.add("ring", style, "", [4]float64{x, y, radius})
}

// Line joins two points.
func (c *Canvas) Line(style Style, fromX, fromY, toX, toY float64) {
	c.add("line", style, "", [4]float64{fromX, fromY, toX, toY})
}

// Arrow is a line with a head at its end.
func (c *Canvas) Arrow(style Style, fromX, fromY, toX, toY float64) {
	c.add("arrow", style, "", [4]float64{fromX, fromY, toX, toY})
}

// Label centres one line of plain text on a point.
func (c *Canvas) Label(style Style, x, y, height float64, text string) {
	c.add("label", style, text, [4]float64{x, y, height})
}
