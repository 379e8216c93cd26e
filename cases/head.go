package cases

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
)

// ReadHead reads what a case says before its actions, which is quick however long the
// episode is. A file that [Case.Write] did not lay out is read whole.
func ReadHead(path string) (*Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 32<<10))
	head, _, found := bytes.Cut(text, []byte(",\n  \"actions\": ["))
	if c := new(Case); err == nil && found && json.Unmarshal(append(head, '}'), c) == nil && c.Version == Version && c.Failure != "" {
		return c, nil
	}
	return Read(path)
}
