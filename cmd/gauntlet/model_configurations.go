package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/model/component"
)

// configurations is what a model allows. If there is a Spread, only a sample is listed.
type configurations struct {
	Count          int                       `json:"count"`
	Dropped        int                       `json:"dropped"`
	Spread         *component.Spread         `json:"distances,omitempty"`
	Path           string                    `json:"path,omitempty"`
	Configurations []component.Configuration `json:"configurations"`
}

func configurationsCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "configurations", Usage: "list or sample a component model's initial configurations", ArgsUsage: "FILE",
		Description: "FILE is a component model, or one of platoon-setup-1 to platoon-setup-5. 'gauntlet init platoon-setup-1' prints one to edit.",
		Flags: []cli.Flag{
			countFlag("sample", 0, "choose `N` configurations that are far apart"),
			&cli.BoolFlag{Name: "close", Usage: "sample configurations that are alike instead"},
			&cli.BoolFlag{Name: "last-two", Usage: "measure a candidate against the last two chosen, as the paper does, instead of all"},
			&cli.BoolFlag{Name: "paper-weight", Usage: "weigh differences in structure by the paper's formula"},
			ownSeedFlag(),
			countFlag("limit", component.DefaultLimit, "stop past `N` configurations, or a search in proportion"),
			&cli.StringFlag{Name: "out", Usage: "write the configurations to a new `FILE`, as a config's start section"},
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			found, err := findConfigurations(ctx, c)
			if errors.As(err, new(component.LimitError)) {
				return input.Errorf("%s: %w", c.Args().First(), err)
			} else if err != nil {
				return err
			}
			return out.result(found, found.describe)
		},
	}
}

func findConfigurations(ctx context.Context, c *cli.Command) (*configurations, error) {
	name, _, err := argument(c)
	if err != nil {
		return nil, err
	}
	how := component.Sampling{Count: c.Int("sample"), Close: c.Bool("close"), LastTwo: c.Bool("last-two"), PaperWeight: c.Bool("paper-weight")}
	if how.Count == 0 && how != (component.Sampling{}) {
		return nil, input.Errorf("--close, --last-two and --paper-weight say how to sample; add --sample N")
	}
	model, err := component.Load(name, c.StringSlice("set")...)
	if err != nil {
		return nil, err
	}
	all, err := model.Enumerate(ctx, int64(c.Int("seed")), c.Int("limit"))
	if err != nil {
		return nil, err
	}
	found := &configurations{Count: len(all.Configurations), Dropped: all.Dropped, Path: c.String("out"), Configurations: all.Configurations}
	if how.Count > 0 {
		if found.Configurations, err = model.Sample(ctx, all.Configurations, how); err != nil {
			return nil, err
		}
		found.Spread = new(model.Spread(found.Configurations, how.PaperWeight))
	}
	if found.Path != "" {
		err = writeStarts(found.Path, model, found.Configurations)
	}
	return found, err
}

func writeStarts(path string, model *component.Model, list []component.Configuration) error {
	// A config holds at most 100,000 values, of which keys are half.
	const mostNumbers = 40_000
	switch fields := len(model.StartFields()); {
	case len(list) == 0:
		return input.Errorf("--out: the model allows no configuration")
	case len(list)*fields > mostNumbers:
		return input.Errorf("--out: a config has room for %d of these configurations, not %d; choose some with --sample", mostNumbers/fields, len(list))
	}
	var among []map[string]float64
	for _, configuration := range list {
		among = append(among, model.Start(configuration))
	}
	text, err := config.Marshal(map[string]any{"start": map[string]any{"among": among}})
	if err != nil {
		return err
	}
	if _, err := config.Parse("--out", ".", text); err != nil {
		return input.Errorf("%w; choose fewer configurations with --sample", err)
	}
	return folder.WriteNew(path, text)
}

func (c *configurations) describe(w io.Writer) {
	const mostShown = 100
	for i, configuration := range c.Configurations[:min(mostShown, len(c.Configurations))] {
		fmt.Fprintf(w, "Configuration %d:\n%s\n", i+1, configuration)
	}
	if len(c.Configurations) > mostShown {
		fmt.Fprintf(w, "These are the first %d; --json lists all.\n", mostShown)
	}
	fmt.Fprintf(w, "The model allows %s, up to renaming.\n", count(c.Count, "configuration"))
	if c.Dropped > 0 {
		fmt.Fprintf(w, "Left out: %s whose parameters broke an invariant in all %d draws.\n", count(c.Dropped, "structure"), component.MaxDraws)
	}
	if c.Spread != nil && len(c.Configurations) > 1 {
		fmt.Fprintf(w, "The %d sampled are %.1f to %.1f apart, and %.1f on average.\n", len(c.Configurations), c.Spread.Least, c.Spread.Most, c.Spread.Mean)
	}
	if c.Path != "" {
		fmt.Fprintf(w, "Wrote %s to %s.\n", count(len(c.Configurations), "starting state"), c.Path)
	}
}
