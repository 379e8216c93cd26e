package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// The most bytes shown of a name, and of a text of many lines.
const nameBytes, textBytes = 200, 20_000

// clip bounds a text that came from outside, and makes its control characters visible.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func name(text string) string { return clip(text, nameBytes) }

func isWhole(value float64) bool { return value == math.Trunc(value) && math.Abs(value) < 1e15 }

// whole sets off thousands.
func whole[T int | int64](n T) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// number keeps three digits, or all that come before the point.
func number(value float64) string {
	if rounded := math.Round(value); isWhole(rounded) && (value == rounded || math.Abs(value) >= 100) {
		return whole(int64(rounded))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// percent never rounds to none or all.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.00001:
		return "under 0.001%"
	case share > 0.99 && share < 1:
		return "over 99%"
	case share < 0.0995:
		return strconv.FormatFloat(100*share, 'g', 2, 64) + "%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func count[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return whole(n) + " " + noun
}

func times(n int64) string {
	if n == 1 {
		return "once"
	}
	return count(n, "time")
}

func duration(seconds float64) string {
	if seconds < 100 {
		return number(max(math.Round(seconds*100)/100, 0.01)) + " s"
	}
	return (time.Duration(seconds) * time.Second).String()
}
