package suites

import (
	"maps"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// labFile says how a lab differs from where the cases were found.
type labFile struct {
	System config.Value       `yaml:"system" help:"the system settings that differ, such as a room's size"`
	Fixed  map[string]float64 `yaml:"fixed" help:"the start fields that cannot be changed"`

	document *config.Document
}

// loadLab reads a lab's file, if there is one, with the flags' changes.
func loadLab(path string, overrides []setup.Override) (*labFile, error) {
	document, err := config.Parse("the lab", ".", []byte("fixed: {}"))
	if path != "" {
		document, err = config.Load(path)
	}
	if err != nil {
		return nil, input.Blame(err)
	}
	if err := setup.Apply(document, overrides); err != nil {
		return nil, err
	}
	lab := &labFile{Fixed: map[string]float64{}, document: document}
	return lab, document.Decode(lab, nil)
}

// job is the source's with the lab's settings.
func (l *labFile) job(source *setup.Job) (*setup.Job, error) {
	if l.System.IsEmpty() {
		return source, nil
	}
	changes := config.Flatten(config.Assignment{Key: "system", Value: l.System})
	// Naming the kind again must not put the other settings, such as the controller, back to their defaults.
	return source.With(slices.DeleteFunc(changes, func(a config.Assignment) bool {
		kind, _ := a.Text()
		return a.Key == "system" && kind == source.System.Kind
	}))
}

// check makes sure that every start field is either fixed within its range or can be chosen.
func (l *labFile) check(job *setup.Job, spec *env.Spec) error {
	var names, open, placed []string
	if placer, ok := job.System.Options.(catalog.Placer); ok {
		placed = placer.Placed()
	}
	for _, field := range spec.Start {
		names = append(names, field.Name)
		value, fixed := l.Fixed[field.Name]
		if fixed && (value < field.Min || value > field.Max) {
			return l.document.Locate(setting.Errorf("fixed."+field.Name, "is %v, but in this lab it runs from %v to %v", value, field.Min, field.Max))
		}
		if !fixed && !field.Controllable && !slices.Contains(placed, field.Name) {
			open = append(open, field.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Fixed)) {
		if !slices.Contains(names, name) {
			return l.document.Locate(setting.Errorf("fixed."+name, "the system has no such start field; %s", setting.Suggest(name, names)))
		}
	}
	if len(open) > 0 {
		return input.Errorf("the lab must fix what a tester cannot choose: give %s under fixed in --lab, or by --fix NAME=VALUE", strings.Join(open, ", "))
	}
	return nil
}
