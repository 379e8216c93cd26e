// Package report writes report.html: one offline page about a run, a comparison, an estimate or a suite.
//
// Words and tables are rendered here, by a template that keeps names as text. Charts
// and the player are drawn in the browser, from JSON within the page.
package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// File is the page's name within a folder.
const File = "report.html"

var (
	//go:embed page/*.html
	templates embed.FS
	//go:embed page/style.css
	style string
	//go:embed page/chart.js
	chartScript string
	//go:embed page/player.js
	playerScript string
)

// page is what every report has.
type page struct {
	// Subject says what the report is about, and Headline what came of it.
	Subject, Headline string
	// Verdict colours the headline: "found", "clear" or "neutral".
	Verdict  string
	Lead     []string
	Warnings []string
	// Resume is the command that goes on with unfinished work.
	Resume, Caveat string
	Figures        []figure
	Charts         []chart
	// LeftOut owns up to whatever the page's limits have dropped.
	LeftOut []string
	Facts   []fact
	Config  string
}

type figure struct{ Value, Label, Note string }

type fact struct{ Name, Value string }

func (p *page) say(format string, args ...any) {
	p.Lead = append(p.Lead, fmt.Sprintf(format, args...))
}

func (p *page) leaveOut(format string, args ...any) {
	p.LeftOut = append(p.LeftOut, fmt.Sprintf(format, args...))
}

// addChart returns the chart with the number by which the script finds it.
func (p *page) addChart(c chart) chart {
	c.Number = len(p.Charts)
	p.Charts = append(p.Charts, c)
	return c
}

// write renders the body that a template names. Data goes to the page's script.
func write(dir, body string, view, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	functions := template.FuncMap{"whole": whole[int64], "number": number, "percent": percent, "count": count[int64], "times": times, "duration": duration}
	parsed := template.New("frame.html")
	// The template action takes only a constant name.
	functions["include"] = func(name string, view any) (template.HTML, error) {
		var text strings.Builder
		err := parsed.ExecuteTemplate(&text, name, view)
		return template.HTML(text.String()), err
	}
	if _, err := parsed.Funcs(functions).ParseFS(templates, "page/frame.html", "page/probability.html", "page/"+body); err != nil {
		return err
	}
	script := chartScript + playerScript
	digest := sha256.Sum256([]byte(script))
	return atomicfile.Write(filepath.Join(dir, File), func(w io.Writer) error {
		return parsed.Execute(w, map[string]any{
			// Marshal has escaped all that could end a script element.
			"View": view, "Data": template.JS(encoded), "Style": template.CSS(style),
			"Script": template.JS(script), "Digest": base64.StdEncoding.EncodeToString(digest[:]),
		})
	})
}

// chart has lines over the steps of a run.
type chart struct {
	Title  string `json:"title"`
	Note   string `json:"-"`
	Number int    `json:"-"`
	// Percent says that the values are shares, and Stairs that each holds until the next.
	Percent bool   `json:"percent,omitempty"`
	Stairs  bool   `json:"stairs,omitempty"`
	Lines   []line `json:"lines"`
	// Unit is what x counts, if not steps. A Floating chart need not reach down to zero.
	Unit     string `json:"unit,omitempty"`
	Floating bool   `json:"floating,omitempty"`
	// Spans name stretches of the run, and every other one is shaded.
	Spans []span `json:"spans,omitempty"`
}

type line struct {
	Name   string  `json:"name"`
	Colour int     `json:"colour"`
	X      numbers `json:"x"`
	Y      numbers `json:"y"`
	Low    numbers `json:"low,omitempty"`
	High   numbers `json:"high,omitempty"`
}

type span struct {
	Name string `json:"name"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
}

func (l *line) add(x, y float64) { l.X, l.Y = append(l.X, x), append(l.Y, y) }

func (l *line) addWithin(x, y, low, high float64) {
	l.add(x, y)
	l.Low, l.High = append(l.Low, low), append(l.High, high)
}

// numbers are written with six digits unless they are whole, and as null if not finite.
type numbers []float64

func (n numbers) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 2+8*len(n)), '[')
	for i, value := range n {
		if i > 0 {
			text = append(text, ',')
		}
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0):
			text = append(text, "null"...)
		case isWhole(value):
			text = strconv.AppendInt(text, int64(value), 10)
		default:
			text = strconv.AppendFloat(text, value, 'g', 6, 64)
		}
	}
	return append(text, ']'), nil
}
