package setup

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// Phase is one item of a config's phases: a test phase, and the operation before it.
type Phase struct {
	Operation  int64       `yaml:"operation" min:"0" max:"1e14" help:"steps in which the system learns before it is tested"`
	OnFailures float64     `yaml:"on_failures" min:"0" max:"1" help:"the share of those episodes that go over failures found so far"`
	Steps      int64       `yaml:"steps" min:"0" max:"1e14" help:"the test's budget; 0 for an even share of what the other phases leave"`
	Shorten    *float64    `yaml:"shorten" above:"0" max:"1" help:"what each clean phase in a row multiplies that budget by"`
	Tester     *string     `yaml:"tester" oneof:"carried fresh" help:"whether the tester keeps what it has learned, as it does by default"`
	Objective  agent.Aim   `yaml:"objective" help:"what changes in the objective from here on"`
	Goal       policy.Goal `yaml:"goal" help:"for dfp, the goal from here on"`
	Repeat     *int        `yaml:"repeat" min:"1" max:"10000" help:"how many such phases follow one another"`
}

const maxPhases = 10_000

func (p *Phase) times() int { return *cmp.Or(p.Repeat, new(1)) }

// Stage is a phase as it is played: once, and with all that it inherits.
type Stage struct {
	Phase
	// key names its item in the config.
	key            string
	Fresh, Reaimed bool
}

// planPhases checks the phases as far as can be done without the system, and spells them out.
func (j *Job) planPhases() error {
	latest := Phase{Objective: j.Objective.Aim, Goal: GoalOf(j)}
	for i := range j.Phases {
		phase, key := &j.Phases[i], fmt.Sprint("phases.", i)
		if err := j.fitPhase(key, phase, latest.Goal); err != nil {
			return err
		}
		next := Stage{Phase: *phase, key: key, Fresh: phase.Tester != nil && *phase.Tester == "fresh"}
		if next.Objective = phase.Objective.Over(latest.Objective); len(phase.Goal) == 0 {
			next.Goal = latest.Goal
		}
		next.Reaimed = !reflect.DeepEqual(next.Objective, latest.Objective) || !reflect.DeepEqual(next.Goal, latest.Goal)
		for range phase.times() {
			j.Stages, next.Reaimed = append(j.Stages, next), false
		}
		if latest = next.Phase; len(j.Stages) > maxPhases {
			return j.Blame(key, setting.Errorf("", "a run may have %d phases", maxPhases))
		}
	}
	return j.Blame("", j.shareSteps())
}

// fitPhase refuses, or takes out, what would have no effect in a phase.
func (j *Job) fitPhase(key string, phase *Phase, goal policy.Goal) error {
	first := len(j.Stages) == 0 && phase.times() == 1
	switch {
	case phase.OnFailures > 0 && phase.Operation == 0:
		return j.Blame(key, setting.Errorf("on_failures", "needs an operation to learn in"))
	case phase.OnFailures > 0 && first:
		return j.Blame(key, setting.Errorf("on_failures", "needs an earlier phase to have found some"))
	case phase.Shorten != nil && first:
		return j.Blame(key, setting.Errorf("shorten", "needs an earlier phase to have been clean"))
	}
	options := j.Tester.Options
	if dfp, ok := options.(*agent.DFPConfig); ok {
		then := *dfp
		if then.Goal = goal; len(phase.Goal) > 0 {
			then.Goal = phase.Goal
		}
		options = then
	} else if len(phase.Goal) > 0 {
		phase.Goal, j.Unheeded = nil, append(j.Unheeded, key+".goal")
	}
	j.fitAim(key+".objective", &phase.Objective, options)
	return nil
}

// shareSteps makes the stages' budgets add up to the run's.
func (j *Job) shareSteps() error {
	var given, open int64
	for _, stage := range j.Stages {
		if given += stage.Steps; stage.Steps == 0 {
			open++
		}
	}
	switch {
	case len(j.Stages) == 0:
		return nil
	case open == 0 && !j.Has("steps"):
		j.Steps = given
	case open == 0 && j.Steps != given:
		return setting.Errorf("steps", "is %d, but the phases' steps add up to %d", j.Steps, given)
	case j.Steps < given+open:
		return setting.Errorf("steps", "is %d for all phases together, which need at least %d", j.Steps, given+open)
	}
	left := j.Steps - given
	for i := range j.Stages {
		if stage := &j.Stages[i]; stage.Steps == 0 {
			stage.Steps = left / open
			left, open = left-stage.Steps, open-1
		}
	}
	return nil
}

// Reaim points the objective that a tester holds, and its goal if it has one, as a stage says.
func (j *Job) Reaim(stage *Stage, spec *env.Spec, objective *agent.Objective, tester agent.Agent) error {
	aimed, err := stage.Objective.Objective(spec)
	if err != nil {
		return j.Blame(stage.key+".objective", err)
	}
	*objective = *aimed
	if dfp, ok := tester.(*agent.DFP); ok {
		return j.Blame(stage.key, dfp.SetGoal(stage.Goal))
	}
	return nil
}

// DropPhases is for commands that play straight through.
func (j *Job) DropPhases() { j.Phases, j.Stages = nil, nil }
