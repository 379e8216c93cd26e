package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

const (
	// RecordVersion is that of a record's file.
	RecordVersion = 1
	// RecordDir is the folder within a suite that holds COMMAND.json for each record.
	RecordDir = "record"
)

// Record is what one command has to say about a suite: how it made it, or how it ran.
type Record struct {
	FormatVersion int `json:"format_version"`
	// Command is the word after "suite", and names the record's file.
	Command string `json:"command"`
	// Version is Gauntlet's, and Source what the command was given.
	Version string `json:"version"`
	Source  string `json:"source"`
	// Result is the command's own.
	Result any `json:"result"`
}

func recordPath(dir, command string) string { return filepath.Join(dir, RecordDir, command+".json") }

// Write adds the record to a folder, in place of an earlier one by the same command.
func (r Record) Write(dir string) error {
	r.FormatVersion = RecordVersion
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, RecordDir), 0o777); err != nil {
		return err
	}
	return atomicfile.WriteBytes(recordPath(dir, r.Command), append(text, '\n'))
}

// ReadRecord reads a command's record, with its result into the pointer given. If there
// is none, the error is [os.ErrNotExist].
func ReadRecord(dir, command string, result any) (*Record, error) {
	path := recordPath(dir, command)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var raw json.RawMessage
	record := &Record{Result: &raw}
	switch err = json.Unmarshal(text, record); {
	case record.FormatVersion > RecordVersion:
		return nil, fmt.Errorf("%s: has format version %d; use a newer Gauntlet", path, record.FormatVersion)
	case err == nil && (record.FormatVersion < 1 || record.Result == nil || raw == nil):
		err = errors.New("it needs a format_version and a result")
	case err == nil:
		record.Result, err = result, json.Unmarshal(raw, result)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: is damaged: %w", path, err)
	}
	return record, nil
}
