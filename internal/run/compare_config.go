package run

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Comparing is a config's compare section.
type Comparing struct {
	Testers            []string     `yaml:"testers" help:"kinds of tester; random is always added"`
	Variants           config.Value `yaml:"variants" help:"further contenders: names, each with the settings that it changes"`
	Grid               config.Value `yaml:"grid" help:"dotted keys, each with a list of values; every combination is run"`
	Against            config.Value `yaml:"against" help:"the system's old version: a config or preset, or the system settings that differ"`
	comparison.Options `yaml:",inline"`
}

func defaultComparing() Comparing { return Comparing{Options: comparison.DefaultOptions()} }

// contender is a tester or a variant, before the grid multiplies it.
type contender struct {
	name, variant string
	changes       []config.Assignment
}

// contenders lists the testers, then the variants, then random.
func (j *Job) contenders() ([]contender, error) {
	variants, err := j.Compare.Variants.Entries("compare.variants")
	if err != nil {
		return nil, err
	}
	kinds := j.Compare.Testers
	if len(kinds)+len(variants) == 0 {
		kinds = []string{j.Tester.Kind}
	}
	if !slices.Contains(kinds, comparison.Baseline) {
		kinds = append(slices.Clone(kinds), comparison.Baseline)
	}
	var all []contender
	for i := range kinds {
		tester, err := j.testerContender(kinds, i)
		if err != nil {
			return nil, j.blame("compare.testers."+strconv.Itoa(i), err)
		}
		all = append(all, tester)
	}
	for _, variant := range variants {
		key := "compare.variants." + variant.Key
		if slices.Contains(kinds, variant.Key) || strings.TrimSpace(variant.Key) == "" {
			return nil, variant.Errorf(key, "needs a name that no tester in the comparison has")
		}
		changes, err := changesIn(key, variant.Value)
		if err != nil {
			return nil, err
		}
		all = append(all, contender{name: variant.Key, variant: variant.Key, changes: changes})
	}
	return all, nil
}

// testerContender keeps the config's tester section for its own kind. Any other kind
// has its defaults, so that settings tuned for one tester do not handicap the next.
func (j *Job) testerContender(kinds []string, i int) (contender, error) {
	var known []string
	for _, tester := range catalog.Testers {
		known = append(known, tester.Name)
	}
	switch kind := kinds[i]; {
	case !slices.Contains(known, kind):
		return contender{}, setting.Errorf("", "%q is unknown; %s", kind, setting.Suggest(kind, known))
	case slices.Index(kinds, kind) < i:
		return contender{}, setting.Errorf("", "%q is listed twice", kind)
	case kind == j.Tester.Kind:
		return contender{name: kind}, nil
	}
	change, err := config.Flag("--testers", "tester", kinds[i])
	return contender{name: kinds[i], changes: []config.Assignment{change}}, err
}

// changesIn reads a section of settings, and refuses those that the comparison itself sets.
func changesIn(key string, section config.Value) ([]config.Assignment, error) {
	entries, err := section.Entries(key)
	changes := config.Flatten(entries...)
	for _, change := range changes {
		if within(change.Key, []string{"seed", "compare"}) {
			return nil, change.Errorf(setting.Join(key, change.Key), "is the same for all that is compared; set it outside %s", key)
		}
	}
	return changes, err
}

// axis is one key of the grid, at each of its values.
type axis []config.Assignment

func isTesters(key string) bool { return strings.HasPrefix(key, "tester.") && key != "tester.kind" }

// axes splits the grid into the keys that change the game and those that change a tester.
func (j *Job) axes() (game, tester []axis, err error) {
	lists, err := changesIn("compare.grid", j.Compare.Grid)
	if err != nil {
		return nil, nil, err
	}
	for i, list := range lists {
		key := "compare.grid." + list.Key
		// A flag comes after the file, and wins.
		if slices.ContainsFunc(lists[i+1:], func(later config.Assignment) bool { return later.Key == list.Key }) {
			continue
		}
		if list.Key == "tester" {
			return nil, nil, list.Errorf(key, "list kinds of tester under compare.testers, or with their settings under compare.variants")
		}
		values, err := list.Items(key)
		if err != nil {
			return nil, nil, err
		}
		var points axis
		seen := map[string]bool{}
		for _, value := range values {
			if seen[value.String()] {
				return nil, nil, value.Errorf(key, "lists %s twice", value)
			}
			points, seen[value.String()] = append(points, config.Assignment{Key: list.Key, Value: value}), true
		}
		if isTesters(list.Key) {
			tester = append(tester, points)
		} else {
			game = append(game, points)
		}
	}
	return game, tester, nil
}

// oldVersion returns the changes that turn the config's system into the one that it is
// compared against, or nil if there is none.
func (j *Job) oldVersion() ([]config.Assignment, error) {
	const key = "compare.against"
	name, named := j.Compare.Against.Text()
	if !named {
		changes, err := changesIn(key, j.Compare.Against)
		for _, change := range changes {
			if !within(change.Key, []string{"system"}) {
				return nil, change.Errorf(setting.Join(key, change.Key), "two versions differ only in keys under system")
			}
		}
		return changes, err
	}
	if file := j.Compare.Against.Path(); exists(file) || !isPreset(name) {
		name = file
	}
	old, err := Load(name)
	if err != nil {
		return nil, err
	}
	// Written out in full, its paths no longer depend on its folder.
	text, err := config.Marshal(old.System)
	if err != nil {
		return nil, err
	}
	change, err := config.Flag("--against", "system", string(text))
	return []config.Assignment{change}, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isPreset(name string) bool {
	return slices.ContainsFunc(configs.Presets(), func(preset configs.Preset) bool { return preset.Name == name })
}
