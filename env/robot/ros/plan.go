package ros

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// goalSource names the outcome of a step's last goal.
const goalSource = "goal"

// plan is a config that has been checked and parsed.
type plan struct {
	Config
	spec    env.Spec
	sources map[string]*source
	// fields holds the observation and then the measurements.
	fields []*field
	// steps has the commands of each finite action, or those of the box alone.
	steps       [][]command
	reset, stop []command
	// These give the types of topics and action servers by name.
	published, subscribed, servers map[string]string
	called                         map[string]bool
}

func newPlan(c Config) (*plan, error) {
	p := &plan{
		Config: c, spec: env.Spec{Name: c.Name, Horizon: c.Horizon, Margin: c.Margin}, sources: map[string]*source{},
		published: map[string]string{}, subscribed: map[string]string{}, servers: map[string]string{}, called: map[string]bool{},
	}
	if err := setting.Check(c); err != nil {
		return nil, err
	}
	for _, part := range []func() error{p.planSteps, p.planReset, p.planStop, p.planSources, p.planValues, p.planFailures} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		if s := p.sources[name]; len(s.fields)+len(s.tests) == 0 {
			return nil, setting.Errorf("sources."+name, "no field reads it")
		}
	}
	if err := p.spec.Validate(); err != nil {
		return nil, setting.Errorf("", "%v", err)
	}
	return p, nil
}

func (p *plan) planSteps() error {
	if (len(p.Actions) == 0) == (len(p.Box) == 0) {
		return setting.Errorf("actions", "give either actions, which are finite, or a box")
	}
	if len(p.Box) > 0 {
		for _, r := range p.Box {
			p.spec.Actions.Box = append(p.spec.Actions.Box, env.Field(r))
		}
		return p.planStep("box", "step", p.Step, env.FieldNames(p.spec.Actions.Box))
	}
	shared := false
	for i, action := range p.Actions {
		own := fmt.Sprintf("actions.%d", i)
		key, written := own+".step", action.Step
		if len(written) == 0 {
			key, written, shared = "step", p.Step, true
		}
		if err := p.planStep(own+".values", key, written, slices.Sorted(maps.Keys(action.Values))); err != nil {
			if blamed, ok := errors.AsType[*setting.Error](err); ok {
				blamed.Problem += fmt.Sprintf(" (for the action %q)", action.Name)
			}
			return err
		}
		p.spec.Actions.Names = append(p.spec.Actions.Names, action.Name)
		if len(action.Features) > 0 {
			p.spec.Actions.Features = append(p.spec.Actions.Features, action.Features)
		}
	}
	if !shared && len(p.Step) > 0 {
		return setting.Errorf("step", "every action has a step of its own, so this one would be ignored")
	}
	return nil
}

func (p *plan) planStep(namesKey, key string, written []Command, names []string) error {
	if len(written) == 0 {
		return setting.Errorf(key, "needs at least one command")
	}
	t := templates{names, map[string]bool{}}
	commands, err := p.commands(key, written, t)
	p.steps = append(p.steps, commands)
	return cmp.Or(err, t.checkUsed(namesKey, names))
}

func (t templates) checkUsed(key string, names []string) error {
	for _, name := range names {
		if !t.used[name] {
			return setting.Errorf(key, "no message uses $%s", name)
		}
	}
	return nil
}

func (p *plan) planReset() (err error) {
	t := templates{[]string{"seed"}, map[string]bool{}}
	for _, r := range p.Start {
		p.spec.Start = append(p.spec.Start, env.StartField{Name: r.Name, Min: r.Min, Max: r.Max, Controllable: true})
		t.known = append(t.known, r.Name)
	}
	p.reset, err = p.commands("reset", p.Reset, t)
	return cmp.Or(err, t.checkUsed("start", t.known[1:]))
}

func (p *plan) planStop() error {
	written, err := p.commands("stop", p.Stop, templates{})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(written, func(c command) bool { return c.Goal != "" || c.Wait != 0 }); i >= 0 {
		return setting.Errorf(setting.Path("stop", i), "a stop may only publish and call")
	}
	for _, topic := range slices.Sorted(maps.Keys(p.published)) {
		if zero, ok := standstill[shortType(p.published[topic])]; ok {
			p.stop = append(p.stop, command{Command{Publish: topic}, zero})
		}
	}
	p.stop = append(p.stop, written...)
	// A goal is stopped by cancelling it, but nothing is known of what other commands set going.
	unknown := func(c command) bool {
		return c.Call != "" || c.Publish != "" && standstill[shortType(c.Type)] == nil
	}
	if len(written) == 0 && slices.ContainsFunc(slices.Concat(p.steps...), unknown) {
		return setting.Errorf("stop", "is required, since a step sends something other than a Twist, a TwistStamped or a goal")
	}
	return nil
}

func (p *plan) planSources() error {
	live := false
	for _, name := range slices.Sorted(maps.Keys(p.Sources)) {
		s := &source{Source: p.Sources[name]}
		if name == goalSource || !fieldName.MatchString(name) {
			return setting.Errorf("sources."+name, "needs a plain name other than %s, such as odom", goalSource)
		}
		if err := p.planSource(s); err != nil {
			return setting.Under("sources."+name, err)
		}
		p.sources[name], live = s, live || !s.OnChange
	}
	if !live {
		return setting.Errorf("sources", "needs a service, or a topic that is not on_change, to tell that the robot is alive")
	}
	if slices.ContainsFunc(slices.Concat(p.steps...), func(c command) bool { return c.Goal != "" }) {
		p.sources[goalSource] = &source{Source: Source{OnChange: true}, latest: outcome{}.message()}
	}
	return nil
}

func (p *plan) planSource(s *source) (err error) {
	switch {
	case (s.Topic == "") == (s.Service == ""):
		return setting.Errorf("", "needs either a topic or a service")
	case s.Topic == "" && (s.Type != "" || s.OnChange):
		return setting.Errorf("", "type and on_change are for topics")
	case p.called[s.Service]:
		return setting.Errorf("service", "%s is also a command, and a source must move nothing", s.Service)
	case s.Topic == "" && !s.ReadOnly:
		return setting.Errorf("service", "%s would be called without --arm too; if it moves nothing, add read_only: true", s.Service)
	case s.Topic == "":
		s.request, err = templates{}.message(s.Message)
		return cmp.Or(checkName("service", s.Service), err)
	case s.ReadOnly:
		return setting.Errorf("read_only", "is for services")
	case !s.Message.IsEmpty():
		return setting.Errorf("message", "is for services")
	case p.subscribed[s.Topic] != "":
		return setting.Errorf("topic", "%s is read twice", s.Topic)
	}
	p.subscribed[s.Topic], err = p.spell(s.Type, "msg")
	return cmp.Or(checkName("topic", s.Topic), err)
}

func (p *plan) planValues() (err error) {
	if p.spec.Observation, err = p.values("observation", p.Observation); err != nil {
		return err
	}
	p.spec.Measurements, err = p.values("measurements", p.Measurements)
	return err
}

func (p *plan) values(key string, written []Value) (declared []env.Field, err error) {
	for i, value := range written {
		f, err := newField(value.Field, p.sources)
		if err != nil {
			return nil, setting.Under(fmt.Sprintf("%s.%d", key, i), err)
		}
		p.fields, f.source.fields = append(p.fields, f), append(f.source.fields, f)
		declared = append(declared, env.Field{Name: value.Name, Min: or(value.Min, math.Inf(-1)), Max: or(value.Max, math.Inf(1))})
	}
	return declared, nil
}

func (p *plan) planFailures() error {
	for i, failure := range p.Failures {
		key := fmt.Sprintf("failures.%d", i)
		f, err := newField(failure.Field, p.sources)
		if err != nil {
			return setting.Under(key, err)
		}
		if or(failure.Above, math.Inf(-1)) >= or(failure.Below, math.Inf(1)) {
			return setting.Errorf(key, "no value is both above %v and below %v; write two failures", *failure.Above, *failure.Below)
		}
		f.source.tests = append(f.source.tests, test{failure, i, f})
		p.spec.Failures = append(p.spec.Failures, env.FailureKind{Name: failure.Name, Risk: or(failure.Risk, 1)})
	}
	return nil
}

func or(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}
