package setup

import (
	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// ownSystem is no preset, as it cannot run until the user has named a program.
var ownSystem = configs.Preset{
	Name: "process", Summary: "Test your own system.",
	Text: []byte("system: {kind: process, command: [python3, my_system.py]}"),
}

// Template returns a preset, or a config for the user's own system, with every key
// spelt out and explained, after the flags' changes.
func Template(name string, overrides ...Override) ([]byte, error) {
	var names []string
	for _, model := range configs.ComponentModels() {
		if model.Name == name && len(overrides) > 0 {
			return nil, input.Errorf("%s: %s is a component model, which has no settings; edit its file", overrides[0].Flag, name)
		} else if model.Name == name {
			return model.Text, nil
		}
	}
	for _, preset := range append(configs.Presets(), ownSystem) {
		if names = append(names, preset.Name); preset.Name != name {
			continue
		}
		document, err := config.Parse(name, ".", preset.Text)
		if err != nil {
			return nil, err
		}
		kind := document.Kind("system")
		job, err := Decode(document, overrides)
		if err == nil {
			err = job.RefuseSecrets()
		}
		if err != nil {
			return nil, err
		}
		// Decoding has tied the default folder to this one; the file should work anywhere.
		if outside, ok := job.System.Options.(catalog.Outside); ok && !job.Has("system.dir") {
			outside.SetDir(".")
		}
		heading := preset.Summary
		if job.System.Kind != kind {
			heading = "Test a system of the kind " + job.System.Kind + "."
		}
		text, err := config.Commented(job.Config)
		return append([]byte("# "+heading+"\n\n"), text...), err
	}
	return nil, input.Errorf("there is no preset %q; %s", name, setting.Suggest(name, names))
}
