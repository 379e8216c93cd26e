package main

import (
	"io"
	"testing"
)

func TestAResultThatCannotBeWrittenIsAnError(t *testing.T) {
	reader, stdout := io.Pipe()
	_ = reader.Close()
	if code := execute(t.Context(), []string{"gauntlet", "init", "vacuum"}, stdout, t.Output()); code != exitNoVerdict {
		t.Errorf("exit code %d", code)
	}
}
