package run

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// changeable lists the keys and sections that a resumed run may set anew. The spec
// vouches for the system, wherever its files are now.
var changeable = []string{
	"steps", "time_limit", "stop_at_failure", "tolerance", "backend", "device", "kernel", "threads",
	"checkpoint", "metrics_every", "tensorboard", "keep", "compare", "tester.goal", "tester.learning_rate", "tester.model.learning_rate",
	"system.controller", "system.command", "system.process.command", "system.dir", "system.timeout", "system.start_timeout", "system.restarts",
}

// userKeyed sections have keys of the user's, so a missing one is no default.
var userKeyed = []string{"system.signature", "objective.risk", "objective.costs", "objective.rest", "randomize.noise_scale", "start.fix", "start.ranges"}

// identity opens a checkpoint, and keeps it from being resumed as a different run.
type identity struct {
	// Settings holds each key that may not change, with its value as JSON.
	Settings map[string]string
	Spec     []byte
	Seconds  float64
}

func newIdentity(settings *setup.Config, spec *env.Spec) (*identity, error) {
	plain, plainErr := config.Plain(settings)
	described, err := json.Marshal(spec)
	id := &identity{Settings: map[string]string{}, Spec: described}
	if len(settings.Phases) > 0 {
		// The phases share the steps out among them.
		id.Settings["steps"] = fmt.Sprint(settings.Steps)
	}
	return id, errors.Join(plainErr, err, id.add("", plain))
}

func (id *identity) add(prefix string, section map[string]any) (err error) {
	for name, value := range section {
		key := prefix + name
		if inner, nested := value.(map[string]any); nested && !slices.Contains(userKeyed, key) {
			err = errors.Join(err, id.add(key+".", inner))
		} else if !setup.Within(key, changeable) {
			text, marshalErr := json.Marshal(value)
			id.Settings[key], err = string(text), errors.Join(err, marshalErr)
		}
	}
	return err
}

func (id *identity) Save(encoder *gob.Encoder) error { return encoder.Encode(id) }

// Load refuses a checkpoint whose settings or system differ.
func (id *identity) Load(decoder *gob.Decoder) error {
	var saved identity
	if err := decoder.Decode(&saved); err != nil {
		return err
	}
	// The kinds come first, since they decide which other keys there are.
	for _, key := range append([]string{"system.kind", "tester.kind"}, slices.Sorted(maps.Keys(saved.Settings))...) {
		// A key may have become changeable since the checkpoint was saved.
		if now, fixed := id.Settings[key]; saved.Settings[key] != now && (fixed || !setup.Within(key, changeable)) {
			return setting.Errorf(key, "cannot change when a run is resumed; it was %s", saved.Settings[key])
		}
	}
	var was, is env.Spec
	if err := errors.Join(json.Unmarshal(saved.Spec, &was), json.Unmarshal(id.Spec, &is)); err != nil {
		return err
	}
	if was.Version != is.Version {
		return setting.Errorf("system", "its version is now %q, but the run began with %q; start a new run", is.Version, was.Version)
	}
	// A run switches no mutant on, and those of earlier releases recorded none.
	was.Mutants, was.Adaptation = is.Mutants, is.Adaptation
	// Nor did they say which start fields are whole.
	for i := range min(len(was.Start), len(is.Start)) {
		was.Start[i].Whole = was.Start[i].Whole || is.Start[i].Whole
	}
	if !reflect.DeepEqual(was, is) {
		return setting.Errorf("system", "it now describes itself otherwise than when the run began; start a new run")
	}
	id.Seconds = saved.Seconds
	return nil
}
