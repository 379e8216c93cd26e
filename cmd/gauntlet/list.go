package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/input"
)

type listed struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

func listCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "list", Usage: "show the presets, component models, systems, links and testers",
		Action: func(_ context.Context, c *cli.Command) error {
			if c.Args().Present() {
				return input.Errorf("list takes no argument")
			}
			all := catalogue()
			return out.result(all, func(w io.Writer) {
				for _, sort := range []string{"presets", "models", "systems", "links", "testers"} {
					fmt.Fprintf(w, "%s:\n", sort)
					for _, item := range all[sort] {
						fmt.Fprintf(w, "  %-18s %s\n", item.Name, item.Summary)
					}
				}
			})
		},
	}
}

// catalogue has all that can be named, by its sort.
func catalogue() map[string][]listed {
	all := map[string][]listed{}
	for _, preset := range configs.Presets() {
		all["presets"] = append(all["presets"], listed{preset.Name, preset.Summary})
	}
	for _, model := range configs.ComponentModels() {
		all["models"] = append(all["models"], listed{model.Name, model.Summary})
	}
	for _, system := range catalog.Systems {
		all["systems"] = append(all["systems"], listed{system.Name, system.Summary})
	}
	for _, link := range catalog.Links {
		all["links"] = append(all["links"], listed{link.Name, link.Summary})
	}
	for _, tester := range catalog.Testers {
		all["testers"] = append(all["testers"], listed{tester.Name, tester.Summary})
	}
	return all
}
