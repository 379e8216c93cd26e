package process

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const maxQuoteBytes = 200

var (
	whiteSpace = regexp.MustCompile(`\s`)
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// complaint matches the line that heads or ends a stack trace in most languages.
	complaint = regexp.MustCompile(`(?i)^(\S.*)?(panic|error|exception|fatal|assert)`)
)

// quote makes a child's text short, one line long and harmless to a terminal.
func quote(text string) string {
	if len(text) > maxQuoteBytes {
		text = strings.ToValidUTF8(text[:maxQuoteBytes], "") + "..."
	}
	// Back quotes spare JSON from having its own quotes escaped.
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) && !strings.ContainsFunc(text, unprintable) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) }

// printable drops colours and escapes every control character but newline and tab.
func printable(text string) string {
	var out strings.Builder
	for _, r := range colourCode.ReplaceAllString(strings.ReplaceAll(text, "\r\n", "\n"), "") {
		if unprintable(r) && r != '\n' && r != '\t' {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func lastBytes(text string, count int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-count):], "")
}

// tellingEnd quotes the last line of a log, after the last complaint shortly
// before it: in Go, Java and Rust the reason for a crash precedes the stack trace.
func tellingEnd(log string) string {
	const searchedLines = 40
	lines := strings.Split(strings.TrimSpace(log), "\n")
	last := lines[len(lines)-1]
	if last == "" {
		return ""
	}
	ending := strings.TrimSpace(last)
	if len(ending) > maxQuoteBytes && !complaint.MatchString(ending[:maxQuoteBytes]) {
		ending = "..." + lastBytes(ending, maxQuoteBytes-len("..."))
	}
	if !complaint.MatchString(last) {
		for _, line := range slices.Backward(lines[max(0, len(lines)-searchedLines):]) {
			if complaint.MatchString(line) {
				return quote(line) + " ... " + quote(ending)
			}
		}
	}
	return quote(ending)
}
