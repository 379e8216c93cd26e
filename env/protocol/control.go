package protocol

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
)

// DecodeControl reads from a valid declaration what a plant wants from a controller that Gauntlet runs.
// It is nil if the system has its own.
func DecodeControl(line []byte) (*env.Actions, error) {
	var hello struct {
		Control json.RawMessage `json:"control"`
	}
	if _ = json.Unmarshal(dropInfinities(line), &hello); unset(hello.Control) {
		return nil, nil
	}
	var declared struct {
		Names []string    `json:"names"`
		Box   []env.Field `json:"box"`
	}
	if err := decodePart("control", hello.Control, &declared); err != nil {
		return nil, err
	}
	if (len(declared.Names) == 0) == (len(declared.Box) == 0) {
		return nil, errors.New(`"control" needs either "names" or "box"`)
	}
	for _, field := range declared.Box {
		if field.Min > field.Max {
			return nil, fmt.Errorf("the control %s has a min above its max", Quote(field.Name))
		}
	}
	return &env.Actions{Names: declared.Names, Box: declared.Box}, nil
}
