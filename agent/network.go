package agent

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// NetworkConfig sets up a network that learns from replayed experience.
type NetworkConfig struct {
	Hidden          []int       `yaml:"hidden" min:"1" max:"65536" help:"the widths of the hidden layers"`
	Head            string      `yaml:"head" oneof:"auto per_action features" help:"outputs for each action, or the action's features as input"`
	Candidates      int         `yaml:"candidates" min:"1" max:"100000" help:"how many actions are sampled where not all can be scored"`
	LearningRate    float64     `yaml:"learning_rate" above:"0" help:"Adam's step size"`
	MaxGradientNorm float64     `yaml:"max_gradient_norm" min:"0" help:"longer gradients are shortened to this; 0 for no limit"`
	Batch           int         `yaml:"batch" min:"1" max:"1000000" help:"remembered steps in one update"`
	Buffer          int         `yaml:"buffer" min:"1" max:"1000000000" help:"how many of the latest steps are remembered"`
	Warmup          int64       `yaml:"warmup" min:"0" help:"steps before the first update"`
	TrainEvery      int64       `yaml:"train_every" min:"1" help:"steps between rounds of updates"`
	Updates         int         `yaml:"updates" min:"1" max:"100000" help:"updates in a round"`
	Exploration     Exploration `yaml:"exploration"`
}

// maxBytes bounds each large block of memory, so that a stray zero is refused
// instead of bringing the machine down.
const maxBytes = 16 << 30

func checkSize(key, what string, floats float64) error {
	if 4*floats > maxBytes {
		return setting.Errorf(key, "%s would take %.0f GiB; the limit is %d", what, 4*floats/(1<<30), maxBytes>>30)
	}
	return nil
}

// head settles what "auto" means. Features pay once there are too many actions to try each often.
func (c *NetworkConfig) head(actions *env.Actions) (policy.Head, error) {
	const few = 16
	head, described := policy.Head(c.Head), !actions.Finite() || len(actions.Features) > 0
	switch {
	case head == policy.PerAction && !actions.Finite():
		return "", setting.Errorf("head", "per_action needs finite actions, and this system's are real-valued")
	case head == policy.Features && !described:
		return "", setting.Errorf("head", "this system gives its actions no features")
	case c.Head != "auto":
		return head, nil
	case !described || actions.Finite() && len(actions.Names) <= few:
		return policy.PerAction, nil
	}
	return policy.Features, nil
}

// units counts the numbers that one row takes on its way through the network.
func units(shape nn.Shape) float64 {
	total := shape.Inputs
	for _, layer := range shape.Layers() {
		total += layer.Outputs
	}
	return float64(total)
}
