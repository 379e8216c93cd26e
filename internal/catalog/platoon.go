package catalog

import "github.com/gauntlet/gauntlet/env/platoon"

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
