package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/model/dfa"
	"github.com/gauntlet/gauntlet/model/dot"
)

type learnedAutomaton struct {
	Path        string   `json:"path"`
	Method      string   `json:"method"`
	States      int      `json:"states"`
	Transitions int      `json:"transitions"`
	Symbols     int      `json:"symbols"`
	Accepted    int      `json:"accepted"`
	Rejected    int      `json:"rejected"`
	Warnings    []string `json:"warnings"`
}

func watchFlag() cli.Flag {
	return &cli.StringFlag{Name: "watch", Usage: "spell a run's steps by this `LIST` of actions, system_actions and fields' names; by default the first two"}
}

func watched(c *cli.Command) []string {
	return strings.FieldsFunc(c.String("watch"), func(r rune) bool { return r == ',' })
}

func learnAutomatonCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "learn", Usage: "learn an automaton from traces, or from a run's episodes", ArgsUsage: "TRACES|RUN",
		Description: "Each line of TRACES is accept or reject and then the trace's symbols. Abbadingo files are read too.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Required: true, Usage: "the new `FILE`, in DOT"},
			&cli.StringFlag{Name: "method", Value: dfa.Merging, Usage: "`NAME`: merging for evidence-driven state merging, or tree for a classification tree in a closed world"},
			&cli.BoolFlag{Name: "stepwise", Usage: "every trace was fine before its last symbol, and a rejection is final; a run's always are"},
			countFlag("max-states", dfa.DefaultStates, "give up past `N` states"), watchFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			learned, err := learnAutomaton(ctx, c)
			if err != nil {
				return err
			}
			return out.result(learned, func(w io.Writer) {
				fmt.Fprintf(w, "Learned %s and %s from %d accepted and %d rejected traces, and wrote %s.\n",
					count(learned.States, "state"), count(learned.Transitions, "transition"), learned.Accepted, learned.Rejected, learned.Path)
				for _, warning := range learned.Warnings {
					fmt.Fprintln(w, "warning:", warning)
				}
			})
		},
	}
}

func learnAutomaton(ctx context.Context, c *cli.Command) (*learnedAutomaton, error) {
	source, _, err := argument(c)
	if err != nil {
		return nil, err
	}
	learned := &learnedAutomaton{Path: c.String("out"), Method: c.String("method"), Warnings: []string{}}

	if err := folder.RefuseExisting(learned.Path); err != nil {
		return nil, err
	}
	traces, err := models.ReadTraces(source, watched(c), false)
	if err != nil {
		return nil, err
	}
	warn := func(n int, format string) {
		if n > 0 {
			learned.Warnings = append(learned.Warnings, fmt.Sprintf(format, n))
		}
	}
	traces.Stepwise = traces.Stepwise || c.Bool("stepwise")
	if traces.IsRun {
		warn(traces.Pardon(), "%d of the failed episodes count as accepted, since others passed with the same symbols; the automaton may raise false alarms until you --watch what decides")
	}
	warn(traces.Skipped, "left out %d of the episodes, which began from a snapshot")
	warn(traces.Count(dfa.Unknown), "left out %d of the traces, which have no verdict")
	learned.Accepted, learned.Rejected = traces.Count(dfa.Accept), traces.Count(dfa.Reject)
	if learned.Rejected == 0 && learned.Method == dfa.Merging {
		learned.Warnings = append(learned.Warnings, "no trace is rejected, so the automaton rejects none")
	}
	automaton, err := dfa.Learn(ctx, traces.Sample, learned.Method, c.Int("max-states"))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	graph := automaton.Graph()
	learned.States, learned.Transitions, learned.Symbols = len(graph.States), len(graph.Edges), len(automaton.Symbols)
	text := graph.Marshal()
	if len(text) > dot.MaxBytes {
		return nil, input.Errorf("%s: the automaton's %d transitions take more than the %d MB that a DOT file may have", source, learned.Transitions, dot.MaxBytes>>20)
	}
	return learned, folder.WriteNew(learned.Path, text)
}
