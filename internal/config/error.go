package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Error is a mistake in a config or in a flag that changes one.
type Error struct {
	Source  string // the file or flag
	Line    int    // from 1; 0 if no line is to blame
	Key     string // dotted; empty if no key is to blame
	Problem string
}

// Error returns one line, "file:line: key: problem", that is safe to print.
func (e *Error) Error() string {
	text := e.Source
	if e.Line > 0 {
		text += ":" + strconv.Itoa(e.Line)
	}
	if e.Key != "" {
		text += ": " + e.Key
	}
	var safe strings.Builder
	for _, r := range text + ": " + e.Problem {
		if strconv.IsPrint(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// origin is where a value was written.
type origin struct {
	source string
	line   int
	dir    string // where relative paths start
	flag   bool
}

func (o origin) at(line int) origin {
	if !o.flag {
		o.line = line
	}
	return o
}

func (o origin) errorf(key, format string, args ...any) error {
	return &Error{Source: o.source, Line: o.line, Key: key, Problem: fmt.Sprintf(format, args...)}
}

// mismatch complains that n is not what its key needs.
func (n *node) mismatch(key, wanted string) error {
	switch {
	case n.shape == null && n.text == "":
		return n.errorf(key, "has no value; give it %s, or remove it", wanted)
	case n.shape == null:
		return n.errorf(key, "needs %s, not %s, which means no value", wanted, n.text)
	case n.shape == scalar:
		return n.errorf(key, "needs %s, not %s%s", wanted, quote(n.text), colonHint(n.text))
	case n.shape == list:
		return n.errorf(key, "needs %s, not a list", wanted)
	case n.shorthand() != nil:
		// Flags made this section, so the last of them is to blame.
		n = n.children[len(n.children)-1]
	}
	return n.errorf(key, "needs %s, not keys of its own", wanted)
}

var brokenPair = regexp.MustCompile(`^[a-z_]+(:[^\s/\\]| ?=)`)

func colonHint(text string) string {
	if brokenPair.MatchString(text) {
		return "; a key is followed by a colon and a space"
	}
	return ""
}

func quote(text string) string {
	const longest = 60
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strconv.Quote(text)
}

// series joins words as in "a, b and c".
func series(words []string, conjunction string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
