package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
)

func performanceCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "performance", Usage: "rate the time and quality of self-organisation mechanisms", ArgsUsage: "CONFIG",
		Flags: []cli.Flag{
			countFlag("runs", 10, "play `N` runs with each mechanism"),
			countFlag("steps", 1000, "take `N` steps in each run"),
			&cli.FloatFlag{Name: "time-weight", Value: 0.5, Usage: "the `WEIGHT` of time in p, from 0 to 1; quality has the rest"},
			seedFlag(), setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			job, err := job(c)
			if err != nil {
				return err
			}
			trial := models.Trial{Runs: c.Int("runs"), Steps: c.Int("steps"), TimeWeight: c.Float("time-weight")}
			performance, err := models.RateMechanisms(ctx, job, trial)
			if err != nil {
				return err
			}
			return out.result(performance, func(w io.Writer) { describePerformance(w, performance) })
		},
	}
}

func describePerformance(w io.Writer, p *models.Performance) {
	fmt.Fprintf(w, "%s, %s of %s, the same for each mechanism\n\n", p.System, count(p.Runs, "run"), count(p.Steps, "step"))
	fixed := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf("%.4f", *value)
	}
	rows := [][]string{{"mechanism", "tp", "qp", "p", "WAT", "A", "U", "perf", "reconfigurations", "agents in each"}}
	for _, m := range p.Mechanisms {
		rows = append(rows, []string{
			m.Name, fixed(&m.Time), fixed(&m.Quality), fixed(&m.Overall), fixed(m.WAT), fixed(&m.Availability),
			fixed(&m.Unavailability), fixed(m.Perf), figure(m.Reconfigurations), figure(m.Involved),
		})
	}
	writeRows(w, rows)
	fmt.Fprintf(w, "tp rates time and qp quality; p = %.3g tp + %.3g qp. Higher is better.\n", p.TimeWeight, 1-p.TimeWeight)
	for _, pair := range p.Pairs {
		fmt.Fprintf(w, "The difference in p between %s and %s is %s (Mann-Whitney, p-value %.2g).\n", pair.A, pair.B, significance(pair.Significant), pair.PValue)
	}
	if len(p.Defects) > 0 {
		fmt.Fprintf(w, "The config switches on %s. To rate sound mechanisms, leave those out, as with --set 'system.bugs=[]'.\n", strings.Join(p.Defects, ", "))
	}
	if p.Runs*p.Steps < p.StepsNeeded {
		fmt.Fprintf(w, "These figures are rough: a precision of %v needs at least %d steps in all.\n", p.Precision, p.StepsNeeded)
	}
}
