// Package jsonfile reads JSON files that people may have edited, and says where they are wrong.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/textfile"
)

// Strict decodes data, refusing keys that the target lacks.
func Strict(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(target)
	if err == nil && len(bytes.Trim(data[decoder.InputOffset():], " \t\r\n")) > 0 {
		return errors.New("more follows the JSON value")
	}
	return err
}

// Read hands a file's text to parse, and gives its error the file and the line. Kind names
// what the file should be, and structs have the keys that it may hold.
func Read(path, kind string, maxBytes int64, structs []any, parse func(data []byte) error) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return fmt.Errorf("%s: is larger than the limit of %d GiB", path, maxBytes>>30)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if data, err = textfile.Decode(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err = parse(data); err == nil {
		return nil
	}
	line := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: is not JSON: %w", path, line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("%s: is not a %s, which is one JSON object", path, kind)
		}
		return fmt.Errorf("%s:%d: %s: cannot be a %s", path, line(wrong.Offset), wrong.Field, wrong.Value)
	}
	// The decoder has no type for this error.
	if quoted, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		key, offset := strings.Trim(quoted, `"`), max(bytes.Index(data, []byte(quoted)), 0)
		return fmt.Errorf("%s:%d: %s: unknown key; %s", path, line(int64(offset)), key, setting.Suggest(key, keys(structs)))
	}
	return fmt.Errorf("%s: %w", path, err)
}

func keys(structs []any) (names []string) {
	for _, value := range structs {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			name := setting.JSONKey(field)
			names = append(names, name)
		}
	}
	return names
}
