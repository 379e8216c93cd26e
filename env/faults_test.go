package env_test

import (
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestAFaultModelMustFitItsGame(t *testing.T) {
	for want, change := range map[string]func(*env.Spec){
		`needs the label "unsolvable"`:                       func(s *env.Spec) { s.Labels = nil },
		`"kil" is not among the actions; did you mean "kill`: func(s *env.Spec) { s.Faults[0].Action = "kil" },
		`"mend" is not among the actions`:                    func(s *env.Spec) { s.Faults[0].Repair = "mend" },
		`"revive" is not among the faults`:                   func(s *env.Spec) { s.Faults[0].Subsumes = []string{"revive"} },
		"cannot repair or subsume itself":                    func(s *env.Spec) { s.Faults[0].Subsumes = []string{"kill"} },
		`two of the faults are named "kill"`:                 func(s *env.Spec) { s.Faults[1].Action = "kill" },
		`need "drill" has no providers`:                      func(s *env.Spec) { s.Needs[0].Providers = nil },
		`need "drill": "x" is not among the faults`:          func(s *env.Spec) { s.Needs[0].Providers[0][0] = "x" },
		"needs are declared, but no faults":                  func(s *env.Spec) { s.Faults = nil },
	} {
		spec := &env.Spec{
			Name: "s", Observation: []env.Field{{Name: "x"}}, Rewarded: true, Labels: []string{env.Unsolvable},
			Actions: env.Actions{Names: []string{"kill", "revive", "blunt"}},
			Faults:  []env.Fault{{Action: "kill", Repair: "revive", Subsumes: []string{"blunt"}}, {Action: "blunt"}},
			Needs:   []env.Need{{Name: "drill", Providers: [][]string{{"kill", "blunt"}}}},
		}
		if err := spec.Validate(); err != nil {
			t.Fatal(err)
		}
		change(spec)
		wantError(t, spec.Validate(), want)
	}
}
