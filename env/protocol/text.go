package protocol

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// MaxQuoteBytes is how much of a text [Quote] shows.
const MaxQuoteBytes = 200

var (
	whiteSpace = regexp.MustCompile(`\s`)
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// Quote makes a system's text short, one line long and harmless to a terminal.
func Quote(text string) string {
	if len(text) > MaxQuoteBytes {
		text = strings.ToValidUTF8(text[:MaxQuoteBytes], "") + "..."
	}
	// Back quotes spare JSON from having its own quotes escaped.
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) && !strings.ContainsFunc(text, unprintable) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) }

// Printable drops colours and escapes every control character but newline and tab.
func Printable(text string) string {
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

// LastBytes returns the end of a text, in whole characters.
func LastBytes(text string, count int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-count):], "")
}
