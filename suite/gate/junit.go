package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
	Notes   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Skipped *junitMessage `xml:"skipped"`
	Error   *junitMessage `xml:"error"`
	Failure *junitMessage `xml:"failure"`
	Stdout  string        `xml:"system-out,omitempty"`
	Stderr  string        `xml:"system-err,omitempty"`
}

// junitMessage says it twice, since some readers show only the attribute and some only the text.
type junitMessage struct {
	Type    Status `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the result as JUnit XML. Characters that XML cannot hold become U+FFFD.
func (r *Result) WriteJUnit(w io.Writer, name string) error {
	s, seconds := junitSuite{junitCounts: junitCounts{Name: name, Tests: len(r.Cases)}, Notes: strings.Join(r.Notes, "\n")}, 0.0
	for _, o := range r.Cases {
		c, summary := junitCase{Name: o.Case, Class: name, Time: fmt.Sprintf("%.3f", o.Took.Seconds()), Stderr: o.Stderr}, o.Summary()
		switch message := (&junitMessage{o.Status, summary, summary}); {
		case o.Known:
			c.Skipped, s.Skipped = &junitMessage{Message: "known: " + summary}, s.Skipped+1
		case o.Failed():
			c.Failure, s.Failures = message, s.Failures+1
		case o.Status == Fixed || o.Status == Passed:
			c.Stdout = fmt.Sprintf("%s: %s", o.Status, summary)
		default:
			c.Error, s.Errors = message, s.Errors+1
		}
		s.Cases, seconds = append(s.Cases, c), seconds+o.Took.Seconds()
	}
	s.Time = fmt.Sprintf("%.3f", seconds)
	text, err := xml.MarshalIndent(junitSuites{junitCounts: s.junitCounts, Suite: s}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
