package setup

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
)

// oracleKeys are the sections of a config that add failures to a system.
var oracleKeys = []string{requirement.Key, acceptor.Key}

const aimless = "declares no failures, so there is nothing to find; declare one, or give this config requirements"

// judged marks a game that has its config's oracles and signatures.
type judged struct {
	env.Game
	accepted, required env.Game
}

// Doubts warns of the oracles that play on a game from [Job.Judged] has left untested.
func Doubts(game env.Game) []string {
	played, _ := game.(judged)
	return append(requirement.Doubts(played.required), acceptor.Doubts(played.accepted)...)
}

// Judged gives the system the config's oracles, and its failures the config's
// signatures, unless it has them already.
func (j *Job) Judged(system env.Game) (env.Game, error) {
	if _, done := system.(judged); done {
		return system, nil
	}
	accepted, err := acceptor.With(system, j.LearnedOracles)
	if err != nil {
		return nil, j.Blame("", err)
	}
	game, err := requirement.With(accepted, j.Requirements)
	if err != nil {
		return nil, j.Blame("", err)
	}
	if game.Spec().Aimless() && !j.NeedsNoFailures {
		return nil, j.Errorf("system", "%s", aimless)
	}
	required := game
	if len(j.System.Signature) > 0 {
		if game, err = env.WithBinnedSignatures(game, j.System.Signature); err != nil {
			return nil, j.Blame("system", err)
		}
	}
	if len(j.Requirements)+len(j.LearnedOracles)+len(j.System.Signature) == 0 {
		return system, nil
	}
	return judged{game, accepted, required}, nil
}

// CaseSection is how a case names its system: the system section, with any oracles in it.
// For an outside system, which only a config may name, it has the requirements at most.
func (j *Job) CaseSection() (map[string]any, error) {
	if j.IsOutside() {
		if len(j.Requirements) == 0 {
			return nil, nil
		}
		return config.Plain(&requirementsSection{j.Requirements})
	}
	section, err := config.Plain(j.System)
	if err != nil || len(j.Requirements)+len(j.LearnedOracles) == 0 {
		return section, err
	}
	whole, err := config.Plain(&j.Config)
	if len(j.Requirements) > 0 {
		section[requirement.Key] = whole[requirement.Key]
	}
	if len(j.LearnedOracles) > 0 {
		section[acceptor.Key] = whole[acceptor.Key]
	}
	return section, err
}

type requirementsSection struct {
	Requirements []requirement.Requirement `yaml:"requirements"`
}

// CaseRequirements reads the requirements that the case at path was judged by.
func CaseRequirements(path string, c *cases.Case) ([]requirement.Requirement, error) {
	recorded := c.System[requirement.Key]
	if len(c.Requirements) > 0 {
		recorded = c.Requirements
	}
	if recorded == nil {
		return nil, nil
	}
	document, err := parseRecorded(path, map[string]any{requirement.Key: recorded})
	if err != nil {
		return nil, err
	}
	var section requirementsSection
	if err := document.Decode(&section, nil); err != nil {
		return nil, err
	}
	return section.Requirements, document.Locate(requirement.CheckStored(section.Requirements))
}

// parseRecorded makes a document of the settings in the case at path.
func parseRecorded(path string, settings map[string]any) (*config.Document, error) {
	text, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return config.Parse(path, filepath.Dir(path), text)
}

// configOf turns a case's section back into a config.
func configOf(section map[string]any) map[string]any {
	system := maps.Clone(section)
	whole := map[string]any{"system": system}
	for _, key := range oracleKeys {
		if oracles, has := system[key]; has {
			whole[key] = oracles
			delete(system, key)
		}
	}
	return whole
}

// Warnings lists what can be doubted of a game from [Job.Judged] before it is played.
func (j *Job) Warnings(game env.Game) []string {
	warnings := catalog.Warnings(j.System.Options)
	if game.Spec().Aimless() {
		warnings = append(slices.Clip(warnings), "the system "+aimless)
	}
	if game.Spec().Rewarded && len(j.Requirements)+len(j.LearnedOracles) > 0 {
		warnings = append(slices.Clip(warnings), "the system has rewards of its own, and testers play for those; the config's oracles judge its episodes, but no tester seeks their failures")
	}
	return warnings
}
