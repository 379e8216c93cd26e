package agent

import "github.com/gauntlet/gauntlet/policy"

// NewDQNFrom is a warm start: a learner with the network of earlier values, and nothing
// else that their training had. The network's layout wins over the config's.
func NewDQNFrom(earlier policy.Values, config DQNConfig, setup Setup) (*DQN, error) {
	config.Hidden, config.Head, config.Dueling = earlier.Hidden, string(earlier.Head), new(earlier.Dueling)
	d, err := NewDQN(config, setup)
	if err != nil {
		return nil, err
	}
	d.predictor.Normalizer.Continue(earlier.Normalizer)
	err = d.predictor.Network.SetParameters(earlier.Network.Parameters())
	d.target.CopyFrom(d.predictor.Network)
	return d, err
}
