package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"unicode"
)

// output prints a command's result, for people or as one JSON object.
type output struct {
	stdout, stderr io.Writer
	progress       *progress
	json           bool
	printed        bool
}

// result prints value as JSON, or else lets describe write it out.
func (o *output) result(value any, describe func(w io.Writer)) error {
	o.progress.clear()
	o.printed = true
	if !o.json {
		// The buffer keeps the first error, such as that of a full disk.
		buffer := bufio.NewWriter(o.stdout)
		describe(plain{buffer})
		return buffer.Flush()
	}
	encoder := json.NewEncoder(o.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// text is where words for people go.
func (o *output) text() io.Writer {
	if o.json {
		return io.Discard
	}
	return plain{o.stdout}
}

func (o *output) fail(err error, code int) {
	o.progress.clear()
	message := strings.ReplaceAll(err.Error(), "\n", "; ")
	fmt.Fprintln(plain{o.stderr}, "gauntlet:", message)
	if o.json && !o.printed {
		_ = o.result(map[string]any{"error": message, "exit_code": code}, nil)
	}
}

// plain keeps names that came from a system or a file from controlling the terminal.
type plain struct{ io.Writer }

func (p plain) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.Writer, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, string(text)))
	return len(text), err
}

// count is a number with its noun, in the plural if need be.
func count[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func writeRows(w io.Writer, rows [][]string) {
	aligned := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(aligned, "  "+strings.Join(row, "\t"))
	}
	_ = aligned.Flush()
	fmt.Fprintln(w)
}

// figure has three digits, or as many as its whole part needs.
func figure(value float64) string {
	if math.Abs(value) >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func significance(significant bool) string {
	if significant {
		return "significant"
	}
	return "not significant"
}
