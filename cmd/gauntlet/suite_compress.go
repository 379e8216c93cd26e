package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/suite/compress"
)

func compressCommand(out *output) *cli.Command {
	size := countFlag("size", 0, "keep or generate at most `N` cases")
	steps := countFlag("steps", 0, "keep or generate at most `N` steps in all")
	return &cli.Command{
		Name: "compress", Usage: "keep a few cases in which the system behaves as it does in all", ArgsUsage: "SUITE|DIR",
		Flags: []cli.Flag{
			size, steps,
			suiteOutFlag(true),
			&cli.StringFlag{Name: "method", Value: compress.Cover, Usage: "choose by `NAME`: cover, farthest or random, or generate new inputs by vae or pivot"},
			&cli.StringFlag{Name: "distance", Usage: "use the learned distance in `FILE` in place of the exact one"},
			&cli.BoolFlag{Name: "compare", Usage: "also score every method, at this size and at smaller ones"},
			configFlag(),
			setFlag(), ownSeedFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			if !size.IsSet() && !steps.IsSet() {
				return input.Errorf("say how much to keep, with --size N or --steps N")
			}
			result, err := suites.Compress(ctx, source, suites.Compressing{
				Config: c.String("config"), Overrides: changes, Distance: c.String("distance"), Method: c.String("method"),
				Size: c.Int("size"), Steps: c.Int("steps"), Seed: int64(c.Int("seed")), Compare: c.Bool("compare"), Out: c.String("out"),
			})
			if err != nil {
				return err
			}
			result.Map = nil
			return out.result(result, func(w io.Writer) { describeCompression(w, result, c.String("out")) })
		},
	}
}

func describeCompression(w io.Writer, r *compress.Result, dir string) {
	fmt.Fprintf(w, "Compressed %s with %s to %d by the %s method, with %s in all.\n", count(r.Cases, "case"), count(r.Behaviours, "distinct behaviour"), len(r.Kept), r.Method, count(r.Steps, "step"))
	fmt.Fprintf(w, "The covering radius is %.3f and the mean distance %.3f; random choice gives %.3f and %.3f.\n", r.Radius, r.Mean, r.Random.Radius, r.Random.Mean)
	if len(r.Comparison) > 0 {
		fmt.Fprintf(w, "  %6s  %-8s  %6s  %6s\n", "size", "method", "radius", "mean")
	}
	for _, m := range r.Comparison {
		fmt.Fprintf(w, "  %6d  %-8s  %6.3f  %6.3f\n", m.Size, m.Method, m.Radius, m.Mean)
	}
	if r.Passing > 0 {
		fmt.Fprintf(w, "%d of the generated cases met no failure.\n", r.Passing)
	}
	if len(r.Dropped) > 0 {
		fmt.Fprintf(w, "No case is left for %s; a larger suite may keep one.\n", strings.Join(r.Dropped, ", "))
	}
	describeSuite(w, dir)
}
