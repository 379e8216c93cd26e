package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// WarmStart gives a new tester what earlier policies have learned: their weights and
// normalisation, and nothing else that their training had. The tester passes over those of a
// kind that it has no use for, but needs one that it can use. The policies stay as they are,
// so they can start any number of testers; one that has returned an error is of no more use.
//
// What a tester saves includes its warm start, so a checkpoint loads into a plain new one.
func WarmStart(tester Agent, earlier ...policy.Policy) error {
	heir, ok := tester.(heir)
	if !ok || len(earlier) == 0 {
		return errors.New("a warm start needs a policy, and a tester that learns one")
	}
	used, modelled := false, false
	for _, p := range earlier {
		// A run that kept an earlier turn's policy has two models, and the first is the better.
		_, plans := p.(*policy.Planner)
		if plans && modelled {
			continue
		}
		modelled = modelled || plans
		if err := p.Spec().Fits(tester.Policy().Spec()); err != nil {
			return fmt.Errorf("the policy does not fit: %w", err)
		}
		switch err := heir.inherit(p); {
		case err == nil:
			used = true
		case !errors.Is(err, errNoUse):
			return err
		}
	}
	if !used {
		return fmt.Errorf("%w: it is %s", errNoUse, describeUse(earlier[0]))
	}
	return nil
}

// StartsWarm reports whether [WarmStart] takes the tester that a config, or a pointer to one, sets up.
func StartsWarm(config any) bool {
	_, ok := config.(interface{ startsWarm() })
	return ok
}

// AutoConfig has that of its fuzzer.
func (FuzzerConfig) startsWarm() {}
func (QTableConfig) startsWarm() {}
func (DQNConfig) startsWarm()    {}
func (DFPConfig) startsWarm()    {}
func (PPOConfig) startsWarm()    {}
func (CEMConfig) startsWarm()    {}

// heir is a tester that can start from a policy. It returns errNoUse for one of another kind.
type heir interface {
	inherit(earlier policy.Policy) error
}

var errNoUse = errors.New("this tester cannot start from the policy")

func describeUse(p policy.Policy) string {
	switch p := p.(type) {
	case *policy.Planner:
		return "a model to plan in, for the tester auto"
	case policy.Values:
		return "a network of values, for the tester dqn"
	case *policy.Futures:
		return "a network of futures, for the tester dfp"
	case *policy.Actor:
		return "an actor, for the tester ppo"
	case *policy.Table:
		return "a table, for the tester qtable"
	case *policy.Sequence:
		if len(p.Trace) > 0 {
			return "a sequence of actions, for the testers auto, fuzzer and cem"
		}
	}
	return "one that has learned nothing"
}

// agree names the setting that would make the tester fit the policy.
func agree(key string, policyHas, testerHas any) error {
	if was, is := asSetting(policyHas), asSetting(testerHas); !bytes.Equal(was, is) {
		return fmt.Errorf("the policy was learned with %s=%s, and this run has %s", key, was, is)
	}
	return nil
}

func asSetting(value any) []byte {
	text, _ := json.Marshal(value)
	if string(text) == "null" {
		return []byte("[]")
	}
	return text
}

// sameFailures matters to networks with an output for each kind.
func sameFailures(earlier, spec *env.Spec) error {
	if was, is := earlier.FailureNames(), spec.FailureNames(); !slices.Equal(was, is) {
		return fmt.Errorf("the policy does not fit: the system has the failures %q, not %q", is, was)
	}
	return nil
}

// inheritedWeights returns those of an earlier network for one whose settings agree. An input
// that never varied was always zero, so its weights are still random. They are cleared, lest
// they garble the rest on a system where it has another value.
func inheritedWeights(network, earlier *nn.Network, normalizer *policy.Normalizer) ([]float32, error) {
	if network.Shape().Inputs != earlier.Shape().Inputs || network.Shape().Outputs != earlier.Shape().Outputs {
		return nil, errors.New("the policy does not fit: the system gives its actions another number of features")
	}
	weights, width := earlier.Parameters(), earlier.Shape().Layers()[0].Outputs
	for input, scale := range normalizer.Scale {
		if scale == 0 {
			clear(weights[input*width:][:width])
		}
	}
	return weights, nil
}
