package scenario

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Person is a [System] that someone works by hand: they arrange the surroundings, carry out
// each call, and type in what they see.
type Person struct {
	ctx       context.Context
	terminal  *Terminal
	handlers  []Handler
	variables []Variable
	// shown is the context as the person last saw it.
	shown map[string]any
}

// NewPerson asks at the terminal until ctx ends.
func NewPerson(ctx context.Context, model *Model, terminal *Terminal) *Person {
	return &Person{ctx: ctx, terminal: terminal, handlers: model.Handlers(), variables: model.Variables()}
}

// Reset implements [System].
func (p *Person) Reset(int64) (Reply, error) {
	p.terminal.turn.Lock()
	defer p.terminal.turn.Unlock()
	if p.terminal.ended {
		return Reply{}, errNoInput
	}
	p.shown = nil
	var initial []string
	for _, variable := range p.variables {
		if variable.Judged {
			initial = append(initial, fmt.Sprintf("%s=%v", variable.Name, variable.Init))
		}
	}
	p.terminal.say("\nNew episode. Reset the system. %s\n", strings.Join(initial, " "))
	for {
		if done, err := p.terminal.confirm(p.ctx, "Ready?"); done || err != nil {
			return Reply{}, err
		}
	}
}

// Call implements [System].
func (p *Person) Call(call Call) (Reply, error) {
	p.terminal.turn.Lock()
	defer p.terminal.turn.Unlock()
	p.instruct(call)
	done, err := p.terminal.confirm(p.ctx, "Did the system do it?")
	if err != nil || !done {
		return Reply{Rejected: err == nil}, err
	}
	handler := p.handlers[slices.IndexFunc(p.handlers, func(h Handler) bool { return h.Name == call.Name })]
	reply := Reply{Values: map[string]any{}}
	for _, variable := range p.variables {
		// A call with no handler of its own may change anything.
		if !variable.Judged || len(handler.Sets) > 0 && !slices.Contains(handler.Sets, variable.Name) {
			continue
		}
		err := p.terminal.ask(p.ctx, fmt.Sprintf("%s (%s)?", variable.Name, variable.choices()), func(answer string) (ok bool) {
			reply.Values[variable.Name], ok = variable.parse(answer)
			return ok
		})
		if err != nil {
			return Reply{}, err
		}
	}
	if len(handler.Emits) > 0 {
		reply.Events, err = p.events(handler.Emits)
	}
	return reply, err
}

func (p *Person) instruct(call Call) {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(call.Context)) {
		if value := call.Context[name]; p.shown[name] != value {
			changes = append(changes, fmt.Sprintf("%s=%v", name, value))
		}
	}
	p.shown = maps.Clone(call.Context)
	p.terminal.say("\n")
	if len(changes) > 0 {
		p.terminal.say("Now: %s\n", strings.Join(changes, " "))
	}
	if len(call.Args) > 0 {
		call.Name += "(" + list(call.Args) + ")"
	}
	p.terminal.say("Call: %s\n", call.Name)
}

func (p *Person) events(known []string) (events []string, err error) {
	question := fmt.Sprintf("events (any of %s; Enter for none)?", strings.Join(known, ", "))
	err = p.terminal.ask(p.ctx, question, func(answer string) bool {
		events = strings.Fields(strings.ReplaceAll(answer, ",", " "))
		return !slices.ContainsFunc(events, func(event string) bool { return !slices.Contains(known, event) })
	})
	return events, err
}

func list(values []any) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = fmt.Sprint(value)
	}
	return strings.Join(words, ", ")
}

func (v Variable) choices() string {
	if v.Values == nil {
		return fmt.Sprintf("%v to %v", v.Min, v.Max)
	}
	return list(v.Values)
}

// parse reads a value of the domain. There is no default, since a stray Enter would become a finding.
func (v Variable) parse(answer string) (value any, ok bool) {
	number, err := strconv.ParseFloat(answer, 64)
	if v.Values == nil {
		return number, err == nil && number == math.Trunc(number) && v.Min <= number && number <= v.Max
	}
	if yes, isYesOrNo := parseYes(answer); isYesOrNo && slices.Contains(v.Values, any(yes)) {
		return yes, true
	}
	if err == nil && slices.Contains(v.Values, any(number)) {
		return number, true
	}
	return answer, slices.Contains(v.Values, any(answer))
}
