package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/cluster"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

const slurmCategory = "On a Slurm cluster"

func slurmFlags() []cli.Flag {
	return flagGroup(slurmCategory,
		&cli.BoolFlag{Name: "slurm", Usage: "make the runs as job arrays; --resume remembers it and these options, and --slurm=false goes on here"},
		&cli.StringFlag{Name: "partition", Usage: "submit to the partition `NAME`"},
		&cli.StringFlag{Name: "account", Usage: "charge the account `NAME`"},
		&cli.StringFlag{Name: "gpus", Usage: "give each run `[TYPE:]N` GPUs"},
		countFlag("cpus", 0, "give each run `N` CPUs"),
		&cli.StringFlag{Name: "mem", Usage: "give each run this `SIZE` of memory, such as 8G"},
		&cli.StringFlag{Name: "time", Usage: "the `LIMIT` of one task, such as 4h or 04:00:00; a longer run saves itself and is requeued"},
		countFlag("array-size", 0, "put at most `N` runs in one array (default: the cluster's limit)"),
		&cli.StringSliceFlag{Name: "sbatch", Usage: "pass one more `OPTION` to sbatch, as in --sbatch=--qos=high; may be repeated"},
		&cli.BoolFlag{Name: "detach", Usage: "return once the runs are queued; --resume gathers them"},
		&cli.BoolFlag{Name: "status", Usage: "with --resume: count the runs that are done, running and queued, and submit nothing"},
		&cli.BoolFlag{Name: "cancel", Usage: "with --resume: end the jobs, which save their runs first"},
	)
}

// usesSlurm tells where the runs are made, and refuses flags that would be ignored there.
func usesSlurm(c *cli.Command) (bool, error) {
	uses := c.Bool("slurm") || !c.IsSet("slurm") && c.IsSet("resume") && cluster.Used(c.String("resume"))
	for _, alone := range []string{"status", "cancel"} {
		if !c.Bool(alone) {
			continue
		}
		other := func(f cli.Flag) bool {
			return f.IsSet() && !slices.Contains([]string{alone, "resume", "slurm"}, f.Names()[0])
		}
		if !c.IsSet("resume") || slices.ContainsFunc(c.Flags, other) {
			return false, input.Errorf("write --%s as: gauntlet compare --resume DIR --%[1]s", alone)
		}
		return true, nil
	}
	for _, flag := range slurmFlags()[1:] {
		if name := flag.Names()[0]; !uses && c.IsSet(name) {
			return false, input.Errorf("--%s needs --slurm", name)
		}
	}
	return uses, nil
}

func amendSlurm(c *cli.Command, o *slurm.Options) {
	for name, text := range map[string]*string{"partition": &o.Partition, "account": &o.Account, "gpus": &o.GPUs, "mem": &o.Memory, "time": &o.Time} {
		if c.IsSet(name) {
			*text = c.String(name)
		}
	}
	for name, number := range map[string]*int{"cpus": &o.CPUs, "jobs": &o.AtOnce, "array-size": &o.ArraySize} {
		if c.IsSet(name) {
			*number = c.Int(name)
		}
	}
	if c.IsSet("sbatch") {
		o.Extra = slices.DeleteFunc(c.StringSlice("sbatch"), func(option string) bool { return option == "" })
	}
}

func onSlurm(c *cli.Command, progress *progress) cluster.Slurm {
	return cluster.Slurm{Amend: func(o *slurm.Options) { amendSlurm(c, o) }, Detach: c.Bool("detach"), Watcher: &queueProgress{progress: progress}}
}

func resumeOnSlurm(ctx context.Context, c *cli.Command, changes []setup.Override, progress *progress) (outcome cluster.Outcome, err error) {
	switch dir := c.String("resume"); {
	case c.Bool("status"):
		outcome.Status, err = cluster.Survey(ctx, dir)
	case c.Bool("cancel"):
		outcome.Status, err = cluster.Cancel(ctx, dir)
	default:
		return onSlurm(c, progress).Resume(ctx, dir, changes)
	}
	return outcome, err
}

// queueProgress is a live line on a terminal. Anywhere else it prints changes, now and then.
type queueProgress struct {
	*progress
	last string
}

func (p *queueProgress) Submitted(job string, runs int) {
	p.clear()
	fmt.Fprintf(plain{p.w}, "Submitted %s as job %s.\n", count(runs, "run"), job)
}

func (p *queueProgress) Surveyed(status *cluster.Status) {
	switch line := statusLine(status); {
	case p.columns > 0:
		p.draw(line)
	case line != p.last && (p.last == "" || time.Since(p.printed) >= lineEvery):
		p.last, p.printed = line, time.Now()
		fmt.Fprintln(plain{p.w}, line)
	}
}

func statusLine(s *cluster.Status) string {
	line := fmt.Sprintf("%d of %s done, %d running, %d queued", s.Done, count(s.Runs, "run"), s.Running, s.Queued)
	if s.Reason != "" {
		line += " (" + s.Reason + ")"
	}
	if s.Missing > 0 {
		line += fmt.Sprintf(", %d missing", s.Missing)
	}
	return fmt.Sprintf("%s; %s, %s", line, count(s.Steps, "step"), count(s.Failures, "failure"))
}

func describeStatus(w io.Writer, s *cluster.Status) {
	fmt.Fprintf(w, "%s.\n", statusLine(s))
	if len(s.Jobs) > 0 {
		fmt.Fprintf(w, "Slurm's jobs: %s.\n", strings.Join(s.Jobs, ", "))
	}
	next := "Wait for the result"
	if s.Missing > 0 {
		next = "Submit what is missing"
	} else if s.Done == s.Runs {
		next = "See the result"
	}
	fmt.Fprintf(w, "%s with: gauntlet compare --resume %s\n", next, shell.Quote(s.Out))
}
