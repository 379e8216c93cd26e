package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	notText     = "holds a character that is not UTF-8 text; save the file as UTF-8"
	backslashes = `a backslash in double quotes starts an escape; put a Windows path in single quotes, or use "/"`
	commas      = "write numbers without commas, as in 10000 or 0.5"
)

// syntaxHints gives the usual cause of the library's complaints. The first match counts.
var syntaxHints = []struct {
	complaint, problem string
	blamesOpening      bool // the parser notices only some lines later
}{
	{"Unicode character escape", `holds an invalid or paired \u escape; write the character itself`, false},
	{"escape", backslashes, false},
	{"hexadecimal", backslashes, false},
	{"quoted scalar", "a quote opens here and is never closed", true},
	{"expected ',' or ']'", `a list opens here and lacks a comma or its "]"`, true},
	{"expected ',' or '}'", `a section opens here and lacks a comma or its "}"`, true},
	{"expected ':'", `needs the form "key: value", with a space after the colon`, true},
	{"mapping values", `a key cannot start here; check its indentation and the colon on the line above, or quote a value that holds ": "`, false},
	{"expected key", "does not line up with the keys above it, or has text after a closing quote or bracket", false},
	{"expected '-'", "does not line up with the list above it", false},
	{"cannot start any token", "a value that starts with @, % or ` needs quotes", false},
	{"max depth", fmt.Sprintf("nesting is deeper than the limit of %d", maxDepth), false},
}

var (
	tabIndent  = regexp.MustCompile(`^[ -]*\t\s*\S`)
	oddSpace   = regexp.MustCompile(`[^\P{Zs} ]|[\x{200b}\x{2060}\x{feff}]`)
	curlyQuote = regexp.MustCompile(`(^|[:,\[{-]\s*)[‘’“”„«]`)
	oddDash    = regexp.MustCompile(`^\s*[–—−]`)
	// What is left of "C:\temp" or ".\run" once the escape is read.
	escapedPath = regexp.MustCompile(`^([A-Zc-d]:|\.\.?)[\pC\x{a0}\x{2028}\x{2029}]\w`)
	wholeNumber = regexp.MustCompile(`^[+-]?\d+$`)
	digitGroup  = regexp.MustCompile(`^\d+(\.\d+)?$`)
)

// lineSlip names a character that may have kept a line from parsing.
func lineSlip(line string) string {
	if tabIndent.MatchString(line) {
		return "is indented with a tab; use spaces"
	}
	if strings.HasPrefix(line, "```") {
		return "is a Markdown code fence; remove it"
	}
	code, _, _ := strings.Cut(line, "#")
	return lookalike(code)
}

// lookalike names a character that word processors and web pages put in place of YAML's own.
func lookalike(text string) string {
	switch {
	case oddSpace.MatchString(text):
		return fmt.Sprintf("%s holds a non-breaking or invisible space; retype it as a plain one", quote(text))
	case curlyQuote.MatchString(text):
		return fmt.Sprintf("%s has curly quotes; retype them as straight ones", quote(text))
	case oddDash.MatchString(text):
		return fmt.Sprintf(`%s starts with a long dash; retype it as "-"`, quote(text))
	}
	return ""
}

// typingSlip explains valid YAML that is unlikely to mean what its writer did.
func typingSlip(y *yaml.Node) string {
	standardTags := []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map"}
	switch {
	case y.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, y.ShortTag()):
		return fmt.Sprintf(`the tag %s has no meaning here; a value that starts with "!" needs quotes`, quote(y.Tag))
	case isPlain(y) && strings.HasPrefix(y.Value, "// "):
		return `a comment starts with "#", not "//"`
	case isPlain(y):
		return lookalike(y.Value)
	case y.Style&yaml.DoubleQuotedStyle != 0 && escapedPath.MatchString(y.Value):
		return backslashes
	case y.Style&yaml.FlowStyle != 0:
		return splitNumber(y)
	}
	return ""
}

// splitNumber finds a number that its comma split in two. [64,128] is two
// numbers, but [1,000], [0,5, 1,5] and {a: 0,5} give themselves away.
func splitNumber(y *yaml.Node) string {
	suspect, telling := "", y.Kind == yaml.MappingNode
	for i := 1; i < len(y.Content); i++ {
		left, right := y.Content[i-1], y.Content[i]
		if !isPlain(left) || !isPlain(right) || left.Line != right.Line {
			continue
		}
		switch {
		case right.Column > left.Column+len(left.Value)+1:
			telling = true
		case !wholeNumber.MatchString(left.Value) || !digitGroup.MatchString(right.Value):
		case y.Kind == yaml.SequenceNode || i%2 == 0 && isBlank(y.Content[i+1]):
			suspect = left.Value + "," + right.Value
			telling = telling || len(right.Value) > 1 && right.Value[0] == '0' && right.Value[1] != '.'
		}
	}
	if suspect == "" || !telling {
		return ""
	}
	return fmt.Sprintf("%s may be one number or two; %s, and put a space after a comma between values", quote(suspect), commas)
}
