package compare

import (
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// contender is a tester or a variant, before the grid multiplies it.
type contender struct {
	name, variant string
	changes       []config.Assignment
}

// listContenders lists the testers, then the variants, then random.
func (p *planner) listContenders() ([]contender, error) {
	variants, err := p.Compare.Variants.Entries("compare.variants")
	if err != nil {
		return nil, err
	}
	kinds := p.Compare.Testers
	if len(kinds)+len(variants) == 0 {
		kinds = []string{p.Tester.Kind}
	}
	if !slices.Contains(kinds, comparison.Baseline) {
		kinds = append(slices.Clone(kinds), comparison.Baseline)
	}
	var all []contender
	for i := range kinds {
		tester, err := p.testerContender(kinds, i)
		if err != nil {
			return nil, p.Blame(setting.Path("compare.testers", i), err)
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
func (p *planner) testerContender(kinds []string, i int) (contender, error) {
	var known []string
	for _, tester := range catalog.Testers {
		known = append(known, tester.Name)
	}
	switch kind := kinds[i]; {
	case !slices.Contains(known, kind):
		return contender{}, setting.Errorf("", "%q is unknown; %s", kind, setting.Suggest(kind, known))
	case slices.Index(kinds, kind) < i:
		return contender{}, setting.Errorf("", "%q is listed twice", kind)
	case kind == p.Tester.Kind:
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
		if setup.Within(change.Key, []string{"seed", "compare"}) {
			return nil, change.Errorf(setting.Join(key, change.Key), "is the same for all that is compared; set it outside %s", key)
		}
	}
	return changes, err
}

// axis is one key of the grid, at each of its values.
type axis []config.Assignment

func isTesters(key string) bool { return strings.HasPrefix(key, "tester.") && key != "tester.kind" }

// axes splits the grid into the keys that change the game and those that change a tester.
func (p *planner) axes() (game, tester []axis, err error) {
	lists, err := changesIn("compare.grid", p.Compare.Grid)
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
func (p *planner) oldVersion() ([]config.Assignment, error) {
	const key = "compare.against"
	name, named := p.Compare.Against.Text()
	if !named {
		changes, err := changesIn(key, p.Compare.Against)
		for _, change := range changes {
			if !setup.Within(change.Key, []string{"system"}) {
				return nil, change.Errorf(setting.Join(key, change.Key), "two versions differ only in keys under system")
			}
		}
		return changes, err
	}
	if file := p.Compare.Against.Path(); folder.Exists(file) || !isPreset(name) {
		name = file
	}
	old, err := setup.Load(name)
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

func isPreset(name string) bool {
	return slices.ContainsFunc(configs.Presets(), func(preset configs.Preset) bool { return preset.Name == name })
}
