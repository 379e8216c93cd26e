package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/internal/command/distances"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/nn"
)

func distanceCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "distance", Usage: "measure or learn how differently two states behave",
		Commands: []*cli.Command{distanceBetweenCommand(out), distanceLearnCommand(out), distanceScoreCommand(out)},
	}
}

func discountFlag() cli.Flag {
	return &cli.FloatFlag{
		Name: "discount", Usage: "each step counts `G` times the one before", DefaultText: fmt.Sprint(distance.DefaultDiscount),
		Validator: distance.CheckDiscount,
	}
}

func drawsFlag(draws int) cli.Flag {
	return countFlag("draws", draws, "average over `N` shared draws of the system's chance")
}

// smallBackend has one thread, since these networks are too small for more.
func smallBackend(chosen setup.Computing) (nn.Backend, error) {
	chosen.Threads = 1
	return chosen.OpenBackend()
}

func readDistance(job *setup.Job, path string) (*distance.Learned, error) {
	backend, err := smallBackend(job.Computing)
	if err != nil {
		return nil, err
	}
	return distances.Read(path, backend)
}

func distanceBetweenCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "between", Usage: "compute the exact distance between two starts, each with an action", ArgsUsage: "CONFIG",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "first", Usage: "start `FIELDS`, as x=1,y=2; the seed settles the others"},
			&cli.StringFlag{Name: "first-holds", Required: true, Usage: "the `ACTION` held there: its name, or its numbers with commas between"},
			&cli.StringFlag{Name: "second", Usage: "the other start's `FIELDS`"},
			&cli.StringFlag{Name: "second-holds", Required: true, Usage: "the `ACTION` held there"},
			&cli.StringFlag{Name: "method", Value: distances.ByRollout, Usage: "`NAME`: rollout or fixed-point"},
			&cli.StringFlag{Name: "distance", Aliases: []string{"learned"}, Usage: "also ask the learned distance in `FILE`"},
			discountFlag(), drawsFlag(64), seedFlag(), setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			job, err := job(c)
			if err != nil {
				return err
			}
			question := distances.Question{
				Starts: [...]string{c.String("first"), c.String("second")}, Held: [...]string{c.String("first-holds"), c.String("second-holds")},
				Method: c.String("method"), Discount: c.Float("discount"), Draws: c.Int("draws"),
			}
			if c.IsSet("distance") {
				if question.Learned, err = readDistance(job, c.String("distance")); err != nil {
					return err
				}
			}
			answer, err := distances.Measure(ctx, job, question)
			if err != nil {
				return err
			}
			return out.result(answer, func(w io.Writer) {
				fmt.Fprintf(w, "From %v and %v the distance is %.4f, by %s.\n", answer.Observations[0], answer.Observations[1], answer.Exact, answer.Method)
				if answer.Learned != nil {
					fmt.Fprintf(w, "The learned distance is %.4f.\n", *answer.Learned)
				}
			})
		},
	}
}

func distanceLearnCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "learn", Usage: "learn the distance from recorded steps", ArgsUsage: "DIR|CONFIG...",
		Description: "A run's folder gives its steps, simulated or real. On a config, steps are recorded with random actions.",
		Flags: slices.Concat(
			flagGroup("The steps",
				countFlag("steps", 0, fmt.Sprintf("record `N` steps on each config (default: %d)", distances.DefaultSteps)),
				setFlag(),
				&cli.StringFlag{Name: "hold-out", Usage: "keep a fifth of the combinations of these observation `FIELDS` for 'score', as a,b"},
			),
			flagGroup("Learning",
				&cli.StringFlag{Name: "out", Required: true, Usage: "the new safetensors `FILE`"},
				&cli.StringFlag{Name: "method", DefaultText: distance.Futures, Usage: "`NAME`: futures, or the thesis's pairs"},
				discountFlag(),
				countFlag("updates", 0, fmt.Sprintf("train on `N` batches (default: by the number of steps, at most %d)", distance.MostUpdates)),
				&cli.StringFlag{Name: "warm-start", Aliases: []string{"from"}, Usage: "fine-tune the distance in `FILE`"},
				ownSeedFlag(),
				backendFlag(),
				deviceFlag(),
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			path := c.String("out")
			if err := folder.RefuseExisting(path); err != nil {
				return err
			}
			learned, err := learnDistance(ctx, c)
			if err != nil {
				return err
			}
			file, err := learned.Marshal()
			if err != nil {
				return err
			}
			if err := folder.WriteNew(path, file); err != nil {
				return err
			}
			result := map[string]any{"path": path, "method": learned.Method, "discount": learned.Discount, "transitions": learned.Transitions, "updates": learned.Updates}
			return out.result(result, func(w io.Writer) {
				earlier := ""
				if c.String("warm-start") != "" {
					earlier = ", its earlier training included"
				}
				fmt.Fprintf(w, "Learned from %s in %s%s.\nNext: gauntlet model distance score %s --config CONFIG\n",
					count(learned.Transitions, "step"), count(learned.Updates, "update"), earlier, shell.Quote(path))
			})
		},
	}
}

func learnDistance(ctx context.Context, c *cli.Command) (*distance.Learned, error) {
	changes, err := overrides(c)
	if err != nil {
		return nil, err
	}
	lesson := distances.Lesson{
		Sources: c.Args().Slice(), Steps: c.Int("steps"), From: c.String("warm-start"), Method: c.String("method"), Discount: c.Float("discount"),
		HoldOut:  strings.FieldsFunc(c.String("hold-out"), func(r rune) bool { return r == ',' }),
		Training: distance.Training{Updates: c.Int("updates"), Seed: int64(c.Int("seed"))},
	}
	for i, name := range lesson.HoldOut {
		lesson.HoldOut[i] = strings.TrimSpace(name)
	}
	// The flags that choose the back end come after those of --set.
	sets := len(c.StringSlice("set"))
	lesson.Overrides = changes[:sets]
	if i := slices.IndexFunc(lesson.Overrides, func(o setup.Override) bool {
		return !strings.HasPrefix(o.Key, "system") && !strings.HasPrefix(o.Key, "randomize")
	}); i >= 0 {
		return nil, input.Errorf("--set %s: recording reads only system and randomize from a config", lesson.Overrides[i].Key)
	}
	chosen, err := setup.LoadComputing(changes[sets:])
	if err != nil {
		return nil, err
	}
	backend, err := smallBackend(chosen)
	if err != nil {
		return nil, err
	}
	return distances.Learn(ctx, lesson, backend)
}

func distanceScoreCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "score", Usage: "compare a learned distance with the exact one, on held-out states", ArgsUsage: "FILE",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "config", Aliases: []string{"on"}, Required: true, Usage: "the `CONFIG` of the system to roll out"},
			countFlag("pairs", 10_000, "draw `N` pairs of states"), drawsFlag(8), seedFlag(), setFlag(), backendFlag(), deviceFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			path, changes, err := argument(c)
			if err != nil {
				return err
			}
			job, err := setup.Load(c.String("config"), changes...)
			if err != nil {
				return err
			}
			learned, err := readDistance(job, path)
			if err != nil {
				return err
			}
			score, err := distances.Rate(ctx, job, learned, c.Int("pairs"), c.Int("draws"))
			if err != nil {
				return err
			}
			return out.result(score, func(w io.Writer) { describeDistanceScore(w, score) })
		},
	}
}

func describeDistanceScore(w io.Writer, score *distances.Score) {
	shown := func(correlation *float64) string {
		if correlation == nil {
			return "undefined"
		}
		return fmt.Sprintf("%.3f", *correlation)
	}
	states := "which training may have seen"
	if len(score.HeldOut) > 0 {
		states = "whose " + strings.Join(score.HeldOut, ", ") + " training never saw"
	}
	fmt.Fprintf(w, "On %s of states, %s:\n", count(score.Pairs, "pair"), states)
	fmt.Fprintf(w, "The rank correlation with the exact distance is %s; the Euclidean distance's is %s.\n", shown(score.Spearman), shown(score.EuclideanSpearman))
	fmt.Fprintf(w, "The mean error is %.3f, on a mean distance of %.3f.\n", score.MeanAbsoluteError, score.MeanExact)
}
