package scenario

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Person is a [System] that someone works by hand: they arrange the surroundings, carry out
// each call, and type in what they see.
type Person struct {
	ctx      context.Context
	terminal *Terminal
	model    *Model
	// shown is the context as the person last saw it.
	shown map[string]any
}

// NewPerson asks at the terminal until ctx ends.
func NewPerson(ctx context.Context, model *Model, terminal *Terminal) *Person {
	return &Person{ctx: ctx, terminal: terminal, model: model}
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
	for _, v := range p.model.reported {
		if v.judged {
			initial = append(initial, v.bareName()+"="+p.model.show(v, p.model.initial[v.slot]))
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
	handler := p.model.handlers[slices.IndexFunc(p.model.handlers, func(d *definition) bool { return d.name == call.Name })]
	reply := Reply{Values: map[string]any{}}
	for _, v := range p.model.reported {
		// A call with no handler of its own may change anything.
		if !v.judged || len(handler.sets) > 0 && !slices.Contains(handler.sets, v) {
			continue
		}
		if reply.Values[v.bareName()], err = p.value(v); err != nil {
			return Reply{}, err
		}
	}
	if len(handler.emits) > 0 {
		reply.Events, err = p.events(handler.emits)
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
		args := make([]string, len(call.Args))
		for i, arg := range call.Args {
			args[i] = fmt.Sprint(arg)
		}
		call.Name += "(" + strings.Join(args, ", ") + ")"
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

// value asks for one of a variable's domain. There is no default, since a stray Enter would become a finding.
func (p *Person) value(v *variable) (value any, err error) {
	choices := fmt.Sprintf("%.0f to %.0f", v.low, v.high)
	if v.values != nil {
		choices = p.model.domain(v)
	}
	err = p.terminal.ask(p.ctx, fmt.Sprintf("%s (%s)?", v.bareName(), choices), func(answer string) bool {
		value = answer
		if yes, ok := parseYes(answer); ok && v.kind == boolean {
			value = yes
		} else if x, err := strconv.ParseFloat(answer, 64); err == nil && v.kind == number {
			value = x
		}
		_, ok := p.model.imported(v, value)
		return ok
	})
	return value, err
}
