package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// parseNumber reads true and false as 1 and 0.
func parseNumber(value json.RawMessage) (number float64, ok bool) {
	switch string(value) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	number, err := strconv.ParseFloat(string(value), 64)
	return number, err == nil
}

func parseFlag(value json.RawMessage) (flag, ok bool) {
	if absent(value) {
		return false, true
	}
	number, ok := parseNumber(value)
	return number == 1, ok && (number == 0 || number == 1)
}

// describe shows a value that is not what it should be.
func describe(value json.RawMessage) string {
	if absent(value) || quotedNonFinite.Match(value) {
		return strings.Trim(string(value), `"`)
	}
	return Quote(string(value))
}

// vocabulary is a list of names from hello, which replies refer to.
type vocabulary struct {
	what      string
	names     []string
	positions map[string]int
}

func newVocabulary(what string, names []string) vocabulary {
	return vocabulary{what: what, names: names, positions: env.Positions(names)}
}

func (v vocabulary) find(value json.RawMessage) (int, error) {
	name := asText(value)
	if position, ok := v.positions[name]; ok {
		return position, nil
	}
	return -1, fmt.Errorf("the %s %s was not declared in hello; %s", v.what, Quote(name), setting.Suggest(LastBytes(name, MaxQuoteBytes), v.names))
}

func absent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// unset also covers what typed languages print for an empty name.
func unset(value json.RawMessage) bool {
	return absent(value) || string(value) == "false" || string(value) == `""`
}

// isNumber accepts 1, 1.0 and "1" alike.
func isNumber(value json.RawMessage, want float64) bool {
	got, err := strconv.ParseFloat(string(bytes.Trim(value, `"`)), 64)
	return err == nil && got == want
}

// asText returns a string as it is, and any other value as JSON that does not
// depend on spacing or on the order of keys.
func asText(value json.RawMessage) string {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if decoder.Decode(&decoded) != nil || decoded == nil {
		return ""
	}
	if text, ok := decoded.(string); ok {
		return text
	}
	canonical, _ := json.Marshal(decoded) // It has just been decoded.
	return string(canonical)
}
