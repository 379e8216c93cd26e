package automata

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	sends    = "sends"
	receives = "receives"
	does     = "does"
)

type actionKey struct {
	component  int
	verb, word string
}

type compiler struct {
	*Model
	names, messages []string
	numbers         map[string]int
	specified       map[actionKey]int
	keys            []actionKey // of the specified actions
	written         []string    // where each is first written
	mutated         map[string]bool
}

// Compile checks a config. Its errors are [setting.Error]s.
func Compile(config Config) (*Model, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	if n := len(config.Components); n == 0 || n > MaxComponents {
		return nil, setting.Errorf("components", "needs from 1 to %d components, not %d; 'gauntlet init crossing' shows a model", MaxComponents, n)
	}
	c := &compiler{Model: &Model{Config: config}, numbers: map[string]int{}, specified: map[actionKey]int{}, mutated: map[string]bool{}}
	for _, stage := range []func() error{c.addComponents, c.connect, c.addScores, c.addFaults, c.addMoves, c.checkStart} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return c.Model, nil
}

func find(key, what, name string, known []string) (int, error) {
	if name == "" {
		return 0, setting.Errorf(key, "is required; choose from %s", strings.Join(known[:min(len(known), 20)], ", "))
	}
	return setting.Find(key, what, name, known)
}

func checkNew(key, name string, earlier []string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return setting.Errorf(key, "needs a name")
	case slices.Contains(earlier, name):
		return setting.Errorf(key, "%q is listed twice", name)
	}
	return nil
}

func (c *compiler) addComponents() error {
	for i, component := range c.Components {
		key := setting.Path("components", i)
		if err := checkNew(key+".name", component.Name, c.names); err != nil {
			return err
		}
		c.names = append(c.names, component.Name)
		if n := len(component.States); n == 0 || n > maxOwnStates {
			return setting.Errorf(key+".states", "needs from 1 to %d states, not %d", maxOwnStates, n)
		}
		for s, state := range component.States {
			if err := checkNew(setting.Path(key, "states", s), state, component.States[:s]); err != nil {
				return err
			}
		}
		for t, transition := range component.Transitions {
			if err := c.addTransition(setting.Path(key, "transitions", t), i, transition); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *compiler) addTransition(key string, component int, t Transition) error {
	owner := c.Components[component]
	from, fromErr := find(key+".from", "a state of "+owner.Name, t.From, owner.States)
	to, toErr := find(key+".to", "a state of "+owner.Name, t.To, owner.States)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	labels := slices.DeleteFunc([]actionKey{{component, sends, t.Send}, {component, receives, t.Receive}, {component, does, t.Do}},
		func(label actionKey) bool { return label.word == "" })
	if len(labels) != 1 {
		return setting.Errorf(key, "needs exactly one of send, receive and do")
	}
	label := labels[0]
	if _, known := c.specified[label]; !known {
		if len(c.Actions) == maxActions {
			return setting.Errorf(key, "the model has more actions than the limit of %d", maxActions)
		}
		c.specified[label], c.keys, c.written = len(c.Actions), append(c.keys, label), append(c.written, key)
		c.Actions = append(c.Actions, Action{
			Name: owner.Name + " " + label.verb + " " + label.word, Component: component, Specified: len(c.Actions),
			message: None, next: slices.Repeat([]int16{None}, len(owner.States)),
		})
	}
	action := &c.Actions[c.specified[label]]
	if action.next[from] != None {
		return setting.Errorf(key, "%s in %q already; give each outcome an action of its own", action.Name, t.From)
	}
	action.next[from] = int16(to)
	return nil
}

// connect numbers the messages. One that nobody else sends is taken for a slip.
func (c *compiler) connect() error {
	senders := map[string]uint16{}
	for a, label := range c.keys {
		if label.verb != sends {
			continue
		}
		if senders[label.word] == 0 {
			c.numbers[label.word], c.messages = len(c.messages), append(c.messages, label.word)
			c.listeners = append(c.listeners, slices.Repeat([]int{None}, len(c.Components)))
		}
		senders[label.word] |= 1 << label.component
		c.Actions[a].message = c.numbers[label.word]
	}
	for a, label := range c.keys {
		switch {
		case label.verb != receives:
		case senders[label.word] == 0:
			return setting.Errorf(c.written[a]+".receive", "nobody sends %q; %s", label.word, setting.Suggest(label.word, c.messages))
		case senders[label.word] == 1<<label.component:
			return setting.Errorf(c.written[a]+".receive", "only %s sends %q, and no component hears itself", c.names[label.component], label.word)
		default:
			c.Actions[a].message = c.numbers[label.word]
			c.listeners[c.numbers[label.word]][label.component] = a
		}
	}
	return nil
}

func (c *compiler) addScores() error {
	const most = 256
	if len(c.Scores) == 0 || len(c.Scores) > most {
		return setting.Errorf("scores", "needs from 1 to %d harmful joint states, such as {name: crash, when: {%s: %s}, score: -10}", most, c.names[0], c.Components[0].States[0])
	}
	var names []string
	for i, score := range c.Scores {
		key := setting.Path("scores", i)
		switch err := checkNew(key+".name", score.Name, names); {
		case err != nil:
			return err
		case score.Score >= 0:
			return setting.Errorf(key+".score", "must be below 0, not %v", score.Score)
		case len(score.When) == 0:
			return setting.Errorf(key+".when", "needs the state of at least one component")
		}
		var condition []place
		for _, name := range slices.Sorted(maps.Keys(score.When)) {
			component, err := find(key+".when."+name, "a component", name, c.names)
			if err != nil {
				return err
			}
			state, err := find(key+".when."+name, "a state of "+name, score.When[name], c.Components[component].States)
			if err != nil {
				return err
			}
			condition = append(condition, place{component, uint8(state)})
		}
		names, c.conditions = append(names, score.Name), append(c.conditions, condition)
	}
	return nil
}

func (c *compiler) checkStart() error {
	for i, score := range c.Scores {
		if c.Holds(i, State{}) {
			return setting.Errorf(setting.Path("scores", i), "%q holds at the start, where each component is in its first state", score.Name)
		}
	}
	if c.Ends(State{}) {
		return setting.Errorf("components", "nothing can happen: no component can send or do anything in its first state")
	}
	return nil
}
