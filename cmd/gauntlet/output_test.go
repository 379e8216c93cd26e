package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/train"
)

func TestAResultThatCannotBeWrittenIsAnError(t *testing.T) {
	reader, stdout := io.Pipe()
	_ = reader.Close()
	if code := execute(t.Context(), []string{"gauntlet", "init", "vacuum"}, stdout, t.Output()); code != exitNoVerdict {
		t.Errorf("exit code %d", code)
	}
}

func TestAMissingReportIsNotSuggested(t *testing.T) {
	var text strings.Builder
	if suggestViews(&text, &run.Summary{Out: t.TempDir()}); text.Len() > 0 {
		t.Error(text.String())
	}
}

func TestAnInterruptedCheckSaysWhy(t *testing.T) {
	ctx, interrupt := context.WithCancelCause(t.Context())
	interrupt(errors.New("a signal came"))
	var stderr strings.Builder
	code := execute(ctx, []string{"gauntlet", "check", writeConfig(t, "system: {kind: process, command: [ladder]}")}, io.Discard, &stderr)
	if code != exitNoVerdict || !strings.Contains(stderr.String(), "a signal came") {
		t.Errorf("exit code %d: %s", code, &stderr)
	}
}

func TestTheBarFitsItsTerminal(t *testing.T) {
	var text strings.Builder
	bar := progress{w: &text, columns: 50}
	bar.Progress(train.Tally{Steps: 50, Failures: 1, DistinctFailures: 1}, 0.5)
	if want := eraseLine + "[====    ]  50%  50 steps  1 failure (1 distinct)"; text.String() != want {
		t.Errorf("got %q, want %q", &text, want)
	}
}
