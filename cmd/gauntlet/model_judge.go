package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/model/dfa"
)

type judgedLog struct {
	Accepted int `json:"accepted"`
	Rejected int `json:"rejected"`
	Unknown  int `json:"unknown"`
	// Marked counts the traces that came with a verdict, and Agreed those of them that got it.
	Marked int `json:"marked"`
	Agreed int `json:"agreed"`
	// Alarms counts the rejected traces that were not marked as such.
	Alarms int           `json:"alarms"`
	Traces []judgedTrace `json:"traces"`
}

type judgedTrace struct {
	Line    int    `json:"line,omitempty"`
	Episode *int   `json:"episode,omitempty"`
	Verdict string `json:"verdict"`
	Marked  string `json:"marked,omitempty"`
	Read    int    `json:"symbols_read"`

	note string
}

func judgeLogCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "judge", Usage: "judge each trace of a log or a run with an automaton", ArgsUsage: "FILE.dot LOG|RUN",
		Description: "Each line of LOG is a trace, with or without a verdict in front. Exits 1 if a trace is rejected that is not marked so.",
		Flags:       []cli.Flag{watchFlag()},
		Action: func(_ context.Context, c *cli.Command) error {
			if c.NArg() != 2 {
				return input.Errorf("%s takes %s; see '%s --help'", c.Name, c.ArgsUsage, c.FullName())
			}
			automaton, err := dfa.Read(c.Args().Get(0))
			if err != nil {
				return input.Errorf("%w", err)
			}
			traces, err := models.ReadTraces(c.Args().Get(1), watched(c), true)
			if err != nil {
				return err
			}
			if err := traces.Fit(automaton); err != nil {
				return input.Errorf("%s: %w; give the --watch that it was learned with", c.Args().Get(0), err)
			}
			judged := judgeLog(automaton, traces)
			if err := out.result(judged, judged.describe); err != nil || judged.Alarms == 0 {
				return err
			}
			return errSystemFailed
		},
	}
}

func judgeLog(automaton *dfa.Automaton, traces *models.Traces) *judgedLog {
	log, unit := &judgedLog{}, "line"
	counts := map[dfa.Verdict]*int{dfa.Accept: &log.Accepted, dfa.Reject: &log.Rejected, dfa.Unknown: &log.Unknown}
	for i, judgement := range automaton.Judge(traces.Sample) {
		trace := &traces.Traces[i]
		row := judgedTrace{Line: trace.Place, Verdict: judgement.Verdict.String(), Read: judgement.Read}
		if traces.IsRun {
			row.Line, row.Episode, unit = 0, &trace.Place, "episode"
		}
		*counts[judgement.Verdict]++
		if trace.Verdict != dfa.Unknown {
			row.Marked = trace.Verdict.String()
			if log.Marked++; trace.Verdict == judgement.Verdict {
				log.Agreed++
			}
		}
		if judgement.Verdict == dfa.Reject && trace.Verdict != dfa.Reject {
			log.Alarms++
			if row.note = fmt.Sprintf("%s %d is rejected", unit, trace.Place); judgement.Read > 0 {
				row.note += fmt.Sprintf(" at symbol %d, %s", judgement.Read, traces.Symbols[trace.Word[judgement.Read-1]])
			}
		}
		log.Traces = append(log.Traces, row)
	}
	return log
}

func (j *judgedLog) describe(w io.Writer) {
	for _, trace := range j.Traces {
		if trace.note != "" {
			fmt.Fprintln(w, trace.note)
		}
	}
	fmt.Fprintf(w, "Judged %s: %d accepted, %d rejected, %d unknown.\n", count(len(j.Traces), "trace"), j.Accepted, j.Rejected, j.Unknown)
	if j.Marked > 0 {
		fmt.Fprintf(w, "%d of the %d that came with a verdict got the same one (%.2f%%).\n", j.Agreed, j.Marked, 100*float64(j.Agreed)/float64(j.Marked))
	}
}
