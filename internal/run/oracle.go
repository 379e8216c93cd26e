package run

import (
	"maps"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// judged marks a game that has its config's requirements and signatures.
type judged struct {
	env.Game
	required env.Game
}

// doubts warns of the requirements that play on a game from [Job.binned] has left untested.
func doubts(game env.Game) []string {
	played, _ := game.(judged)
	return requirement.Doubts(played.required)
}

// binned gives the system the config's requirements, and its failures the config's
// signatures, unless it has them already.
func (j *Job) binned(system env.Game) (env.Game, error) {
	if _, done := system.(judged); done {
		return system, nil
	}
	game, err := requirement.With(system, j.Requirements)
	if err != nil {
		return nil, j.document.Locate(err)
	}
	if game.Spec().Aimless() && !j.answered {
		return nil, j.blame("system", setting.Errorf("", "declares no failures, so there is nothing to find; declare one, or give this config requirements"))
	}
	required := game
	if len(j.System.Signature) > 0 {
		if game, err = env.WithBinnedSignatures(game, j.System.Signature); err != nil {
			return nil, j.blame("system", err)
		}
	}
	if len(j.Requirements)+len(j.System.Signature) == 0 {
		return system, nil
	}
	return judged{game, required}, nil
}

// caseSection is how a case names its system: the system section, with any requirements in it.
func (j *Job) caseSection() (map[string]any, error) {
	section, err := config.Plain(j.System)
	if err != nil || len(j.Requirements) == 0 {
		return section, err
	}
	whole, err := config.Plain(&j.Config)
	section[requirement.Key] = whole[requirement.Key]
	return section, err
}

// configOf turns a case's section back into a config.
func configOf(section map[string]any) map[string]any {
	system := maps.Clone(section)
	whole := map[string]any{"system": system}
	if requirements, has := system[requirement.Key]; has {
		whole[requirement.Key] = requirements
		delete(system, requirement.Key)
	}
	return whole
}
