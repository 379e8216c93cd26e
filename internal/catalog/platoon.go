package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/platoon"
)

var platoonSystem = system("platoon", "electric vehicles that form platoons under adaptation rules",
	func() platoonOptions { return platoonOptions{platoon.DefaultConfig()} },
	func(ctx context.Context, options platoonOptions, lanes int) (env.Game, error) {
		return platoon.New(ctx, options.Config, lanes)
	})

type platoonOptions struct {
	platoon.Config `yaml:",inline"`
}

func (*platoonOptions) Coverage(covered func(label int) bool) []Coverage {
	rules, properties := platoon.Missed(covered)
	return []Coverage{
		{Kind: "rules", Declared: platoon.Rules, Covered: platoon.Rules - len(rules), Missed: rules},
		{Kind: "properties", Declared: platoon.Properties, Covered: platoon.Properties - len(properties), Missed: properties},
	}
}
