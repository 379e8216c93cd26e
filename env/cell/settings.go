package cell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Settings are those that the cell and the pill plant share.
type Settings struct {
	Mechanism       string   `yaml:"mechanism" oneof:"central coalition" help:"who works out new roles"`
	Mutants         []string `yaml:"mutants" help:"each is lost-request, needless-request or lost-assignment, a space, and an agent"`
	Repair          string   `yaml:"repair" oneof:"transient all none" help:"which faults the tester may clear"`
	Workpieces      int      `yaml:"workpieces" min:"1" max:"100" help:"the most that are under way at once"`
	Horizon         int      `yaml:"horizon" min:"1" max:"100000" help:"the most steps in an episode"`
	MTTF            float64  `yaml:"mttf" min:"1" max:"1e9" help:"the mean steps until a part fails in the field"`
	MTTR            float64  `yaml:"mttr" min:"1" max:"1e9" help:"the mean steps until a part is repaired in the field"`
	corridor.Config `yaml:",inline"`

	idle bool
}

func defaultSettings() Settings {
	return Settings{
		Mechanism: "central", Repair: "transient", Workpieces: 5, Horizon: 200, MTTF: 200, MTTR: 20,
		Config: corridor.DefaultConfig(),
	}
}

// mutantNames lists every mutant, by operator and then agent. Each is also the label of
// the steps in which it would act.
func (p *plant) mutantNames() []string {
	var names []string
	for _, operator := range operatorNames {
		for _, agent := range p.agents {
			names = append(names, operator+" "+agent)
		}
	}
	return names
}

func (p *plant) parseMutants(written []string) (mutants mutations, err error) {
	for i, name := range written {
		words := strings.Fields(name)
		if len(words) != 2 {
			return mutants, setting.Errorf(setting.Path("mutants", i), "needs an operator and an agent, as in %q, not %q", p.mutantNames()[0], name)
		}
		operator, mutated := slices.Index(operatorNames[:], words[0]), slices.Index(p.agents, words[1])
		switch {
		case operator < 0:
			return mutants, setting.Errorf(setting.Path("mutants", i), "%q is no operator; %s", words[0], setting.Suggest(words[0], operatorNames[:]))
		case mutated < 0:
			return mutants, setting.Errorf(setting.Path("mutants", i), "there is no agent %q; %s", words[1], setting.Suggest(words[1], p.agents))
		}
		mutants[operator] |= only(agent(mutated))
	}
	return mutants, nil
}

// nameRule says what a name may be.
type nameRule struct {
	pattern *regexp.Regexp
	wants   string
}

var (
	// Words become parts of longer names, which must stay distinct.
	word = nameRule{regexp.MustCompile(`^[\pL\pM\pN_-]{1,40}$`), "a name of 1 to 40 letters, digits, - and _"}
	text = nameRule{regexp.MustCompile(`^[^\p{Cc}]{1,80}$`), "a name of 1 to 80 characters on one line"}
)

func (r nameRule) check(key, name string, taken ...string) error {
	switch {
	case slices.Contains(taken, name):
		return setting.Errorf(key, "the name %q is taken", name)
	case !r.pattern.MatchString(name):
		return setting.Errorf(key, "needs %s, not %q", r.wants, name)
	}
	return nil
}

// checkSolvable blames the step of a task that cannot be done even without faults.
func (p *plant) checkSolvable(task int, keyOf func(step int) string) error {
	s := unreachableStep(p, task)
	if s < 0 {
		return nil
	}
	steps := p.tasks[task].steps
	robot, verb, routes := "robot", "can", "carts"
	if p.oneWay {
		robot, verb, routes = "station", "offers", "belts"
	}
	what := steps[s].capability
	if steps[s].amount > 0 {
		what = fmt.Sprint(steps[s].amount, " of ", what)
	}
	if newWorld(p).offers[task][s] == 0 {
		return setting.Errorf(keyOf(s), "the layout is unsolvable: no %s %s %s", robot, verb, what)
	}
	return setting.Errorf(keyOf(s), "the layout is unsolvable: after %s, no %s lead to a %s that %s %s", steps[s-1].capability, routes, robot, verb, what)
}
