package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/selftest"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func selftestCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "selftest", Usage: "check and time a back end on this machine",
		Description: "For a GPU: gauntlet selftest --backend libtorch --device cuda\nIt needs neither Go nor a network, and exits with 1 if a check fails.",
		Flags: []cli.Flag{
			backendFlag(), deviceFlag(), newKeyFlag("threads", "give each contender `N` threads (default: all cores)"),
			&cli.BoolFlag{Name: "quick", Usage: "go through every part in seconds, at sizes too small to give figures"},
			&cli.StringFlag{Name: "python", Value: "python3", Usage: "the `PROGRAM` that times eager PyTorch"},
			&cli.BoolFlag{Name: "no-python", Usage: "leave eager PyTorch out"},
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			options, err := selftestOptions(c)
			if err != nil {
				return err
			}
			options.Stage = func(name string) { fmt.Fprintf(out.stderr, "%s...\n", name) }
			result, err := selftest.Run(ctx, options)
			if err != nil {
				return err
			}
			if err := out.result(result, func(w io.Writer) { describeSelftest(w, result) }); err != nil || result.OK {
				return err
			}
			return errSystemFailed
		},
	}
}

func selftestOptions(c *cli.Command) (o selftest.Options, err error) {
	o.Quick, o.Python = c.Bool("quick"), c.String("python")
	switch o.Computing, err = computing(c); {
	case err != nil:
	case c.Args().Present():
		err = input.Errorf("selftest takes no arguments; see '%s --help'", c.FullName())
	case c.IsSet("python") && (c.Bool("no-python") || o.Backend != setup.Libtorch):
		err = input.Errorf("--python applies only with --backend libtorch, and without --no-python")
	case c.Bool("no-python"):
		o.Python = ""
	}
	return o, err
}

func describeSelftest(w io.Writer, r *selftest.Result) {
	fmt.Fprintf(w, "Back end %s on %s, with %s.\n", r.Backend, r.Kernel, count(r.Threads, "thread"))
	for _, check := range r.Checks {
		fmt.Fprintf(w, "  %-8s%-13s%s\n", check.Verdict, check.Name, check.Detail)
		for _, problem := range check.Problems {
			fmt.Fprintf(w, "          %s\n", problem)
		}
	}
	if r.Wide == nil {
		return
	}
	fmt.Fprintf(w, "\nOne training step, in microseconds; cpu is the %s kernel", r.CPUKernel)
	if r.PyTorch != nil {
		fmt.Fprintf(w, ", and eager is PyTorch %s on %s", r.PyTorch.Version, r.PyTorch.Device)
	}
	fmt.Fprintln(w, ".")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "hidden\tbatch\twork\tcpu\tlibtorch\tcpu/libtorch\teager\tfused Adam\tbest eager/libtorch\t")
	for _, t := range slices.Concat(r.Steps, r.Sweep) {
		fmt.Fprintf(table, "%v\t%d\t%.1e\t%.0f\t%.0f\t%.2f\t", t.Hidden, t.Batch, float64(t.Work), t.CPU, t.Libtorch, t.CPU/t.Libtorch)
		if t.Eager > 0 {
			fmt.Fprintf(table, "%.0f\t%.0f\t%.2f\t", t.Eager, t.Fused, min(t.Eager, t.Fused)/t.Libtorch)
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush()
	switch from := r.LibtorchFrom; {
	case from == nil:
		fmt.Fprintln(w, "\nThe cpu back end is the faster even at the sweep's largest size.")
	case *from == r.Sweep[0].Work:
		fmt.Fprintln(w, "\nlibtorch is the faster at every size of the sweep.")
	default:
		fmt.Fprintf(w, "\nlibtorch is always the faster from a work (parameters x batch) of %.1e; below that, keep to the cpu back end.\n", float64(*from))
	}
	fmt.Fprintf(w, "vacuum-wide trains at %.0f steps/s on the cpu back end and %.0f through libtorch: %.2f times as fast.\n",
		r.Wide.CPU, r.Wide.Libtorch, r.Wide.Libtorch/r.Wide.CPU)
	if r.Quick {
		fmt.Fprintln(w, "With --quick, these times only show that every part runs.")
	}
}
