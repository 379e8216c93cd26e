package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acas"
	"github.com/gauntlet/gauntlet/internal/controller"
	"github.com/gauntlet/gauntlet/internal/setting"
)

type acasOptions struct {
	Networks    string   `yaml:"networks" path:"true" help:"the folder with the five ONNX networks, which do not come with Gauntlet"`
	Files       []string `yaml:"files" help:"their names, by previous advisory: clear, weak left, weak right, strong left, strong right"`
	acas.Config `yaml:",inline"`
}

func defaultACAS() acasOptions {
	options := acasOptions{Config: acas.DefaultConfig()}
	for i := range acas.Advisories {
		options.Files = append(options.Files, fmt.Sprintf("ACASXU_run2a_%d_1_batch_2000.onnx", i+1))
	}
	return options
}

func openACAS(_ context.Context, options acasOptions, lanes int) (env.Game, error) {
	switch {
	case options.Networks == "":
		return nil, setting.Errorf("networks", "must name the folder with the ACAS Xu networks, which do not come with Gauntlet; see docs/acas.md")
	case len(options.Files) != acas.Advisories:
		return nil, setting.Errorf("files", "needs %d names, one for each previous advisory, not %d", acas.Advisories, len(options.Files))
	}
	var runners []*controller.Runner
	digest := sha256.New()
	for _, name := range options.Files {
		network, err := controller.Load(filepath.Join(options.Networks, name), "")
		if err == nil && (network.Inputs != acas.Inputs || network.Outputs != acas.Advisories) {
			err = fmt.Errorf("it takes %d numbers and gives %d, not %d and %d", network.Inputs, network.Outputs, acas.Inputs, acas.Advisories)
		}
		if err != nil {
			return nil, setting.Errorf("networks", "cannot use %q: %v", name, err)
		}
		runners = append(runners, network.NewRunner())
		digest.Write([]byte(network.Digest))
	}
	return acas.New(options.Config, acas.Controller{
		Version: fmt.Sprintf("%x", digest.Sum(nil)[:6]),
		Score:   func(previous int, inputs []float64) []float32 { return runners[previous].Run(inputs) },
	}, lanes)
}
