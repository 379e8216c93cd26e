package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env/robot/valetudo"
	"github.com/gauntlet/gauntlet/env/vacuum"
)

type valetudoOptions struct {
	valetudo.Config `yaml:",inline"`
	vacuum.Site     `yaml:",inline"`
}

func defaultValetudo() valetudoOptions {
	return valetudoOptions{valetudo.DefaultConfig(), vacuum.Site{Config: vacuum.DefaultConfig()}}
}

func openValetudo(ctx context.Context, options valetudoOptions) (*valetudo.Link, error) {
	referee, err := vacuum.NewReferee(options.Site, "valetudo")
	if err != nil {
		return nil, err
	}
	return valetudo.Open(ctx, options.Config, referee)
}
