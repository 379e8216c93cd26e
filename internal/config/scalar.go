package config

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	booleans     = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

	// The lengths are bounded because exact arithmetic on a huge number is slow.
	numeral      = regexp.MustCompile(`^[+-]?((\d[\d_]{0,99}\.?|\.\d)[\d_]{0,99}([eE][+-]?\d{1,3})?|0x[[:xdigit:]]{1,99})$`)
	commaNumber  = regexp.MustCompile(`^[+-]?[\d.]*,\d`)
	dottedGroups = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(\.\d{3})+$`)
	spaceByUnit  = regexp.MustCompile(`([hms]) +| +([hmsnuµ])`)
	shellWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	simpleWord   = regexp.MustCompile(`^([\w./+=~-]+|".*"|'.*')$`)
)

func decodeScalar(key string, n *node, v reflect.Value, tag reflect.StructTag) error {
	isPath := v.Kind() == reflect.String && tag.Get("path") != ""
	if !n.isDefault() {
		wanted, read := scalarReader(v)
		if read == nil {
			return fmt.Errorf("config: %s has the unsupported type %s", key, v.Type())
		}
		isHome := isPath && n.text == "~"
		if n.shape != scalar && !isHome {
			return n.mismatch(key, wanted)
		}
		if ok, reason := read(n.text, v); reason != "" {
			return n.errorf(key, "%s %s", quote(n.text), reason)
		} else if !ok && commaNumber.MatchString(n.text) {
			return n.errorf(key, "the comma in %s is ambiguous; %s", quote(n.text), commas)
		} else if !ok {
			return n.mismatch(key, wanted)
		}
	}
	if isPath {
		return resolvePath(key, n, v, tag.Get("path"))
	}
	return nil
}

// A reader sets v from text. When it cannot, it may give a reason that follows the text.
type reader func(text string, v reflect.Value) (ok bool, reason string)

func scalarReader(v reflect.Value) (wanted string, read reader) {
	switch {
	case v.Type() == durationType:
		return "a duration such as 30s, 5m or 1h30m", readDuration
	case v.Kind() == reflect.String:
		return "text", readString
	case v.Kind() == reflect.Bool:
		return "true or false", readBool
	case v.CanInt(), v.CanUint():
		return "a whole number", readInteger
	case v.CanFloat():
		return "a finite number", readFloat
	}
	return "", nil
}

func readString(text string, v reflect.Value) (bool, string) {
	v.SetString(text)
	return true, ""
}

func readBool(text string, v reflect.Value) (bool, string) {
	value, ok := booleans[strings.ToLower(text)]
	v.SetBool(value)
	return ok, ""
}

// readNumber is exact, so that no digit of a large seed is lost.
func readNumber(text string) (*big.Rat, bool) {
	if text = strings.TrimSpace(text); !numeral.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(strings.ReplaceAll(text, "_", ""))
}

const outOfRange = "is out of range"

// Whole reads a whole number as it would be read in a config.
func Whole(text string) (number int, ok bool) {
	ok, _ = readInteger(text, reflect.ValueOf(&number).Elem())
	return number, ok
}

func readInteger(text string, v reflect.Value) (bool, string) {
	if dottedGroups.MatchString(text) {
		return false, "may be a fraction or thousands; write a whole number without dots"
	}
	number, ok := readNumber(text)
	if !ok || !number.IsInt() {
		return false, ""
	}
	switch whole := number.Num(); {
	case v.CanInt() && whole.IsInt64() && !v.OverflowInt(whole.Int64()):
		v.SetInt(whole.Int64())
	case v.CanUint() && whole.IsUint64() && !v.OverflowUint(whole.Uint64()):
		v.SetUint(whole.Uint64())
	default:
		return false, outOfRange
	}
	return true, ""
}

func readFloat(text string, v reflect.Value) (bool, string) {
	number, ok := readNumber(text)
	if !ok {
		return false, ""
	}
	value, _ := number.Float64()
	if v.Kind() == reflect.Float32 {
		narrow, _ := number.Float32()
		value = float64(narrow)
	}
	if math.IsInf(value, 0) || value == 0 && number.Sign() != 0 {
		return false, outOfRange
	}
	v.SetFloat(value)
	return true, ""
}

func readDuration(text string, v reflect.Value) (bool, string) {
	if seconds, ok := readNumber(text); ok {
		text = seconds.FloatString(9) + "s"
	}
	// "1h 30m" and "30 s" are clear, but "1 30s" must not become 130 seconds.
	duration, err := time.ParseDuration(spaceByUnit.ReplaceAllString(text, "$1$2"))
	v.SetInt(int64(duration))
	return err == nil, ""
}

// resolvePath makes v absolute, unless it is empty or one of the names that its tag allows.
func resolvePath(key string, n *node, v reflect.Value, tag string) error {
	path := v.String()
	if path == "" || tag != "true" && slices.Contains(strings.Fields(tag), path) {
		return nil
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		return n.errorf(key, "%s holds a control character; %s", quote(path), backslashes)
	}
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return n.errorf(key, "cannot expand ~: %v", err)
		}
		path = filepath.Join(home, path[1:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(n.dir, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return n.errorf(key, "cannot find the working folder: %v", err)
	}
	v.SetString(path)
	return nil
}

// listForm shows a command line, or words with commas between them, as a list.
func listForm(text string) string {
	const shown = 12
	words := shellWord.FindAllString(text, shown+1)
	if !strings.Contains(text, " ") {
		words = strings.SplitN(text, ",", shown+1)
	}
	for i, word := range words {
		if words[i] = strings.TrimSuffix(word, ","); i == shown {
			words[i] = "..."
		} else if !simpleWord.MatchString(words[i]) {
			words[i] = quote(words[i])
		}
	}
	return "[" + strings.Join(words, ", ") + "]"
}
