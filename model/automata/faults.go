package automata

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

func (c *compiler) addFaults() error {
	const most = 256
	if len(c.Faults) > most {
		return setting.Errorf("faults", "has %d entries; the limit is %d", len(c.Faults), most)
	}
	for i, fault := range c.Faults {
		key := setting.Path("faults", i)
		if err := c.checkFault(key, fault); err != nil {
			return err
		}
		applied := false
		for a, label := range c.keys {
			if label.verb == does || !admits(fault.Components, c.names[label.component]) || !admits(fault.Messages, label.word) {
				continue
			}
			for _, message := range c.outcomes(fault, label) {
				applied = true
				c.mutate(a, fault.Kind, message)
			}
			if len(c.Actions) > maxActions {
				return setting.Errorf(key, "makes more actions than the limit of %d; name the components or messages that it applies to", maxActions)
			}
		}
		if narrowed := len(fault.Components)+len(fault.Messages)+len(fault.As) > 0; narrowed && !applied {
			return setting.Errorf(key, "applies to no action; check its components, messages and as")
		}
	}
	return nil
}

func admits(only []string, name string) bool { return len(only) == 0 || slices.Contains(only, name) }

func (c *compiler) checkFault(key string, fault Fault) error {
	if len(fault.As) > 0 && fault.Kind != Wrong {
		return setting.Errorf(key+".as", "is only for wrong messages")
	}
	_, components := setting.FindAll(key+".components", "a component", fault.Components, c.names)
	_, messages := setting.FindAll(key+".messages", "a message", fault.Messages, c.messages)
	_, as := setting.FindAll(key+".as", "a message", fault.As, c.messages)
	return cmp.Or(components, messages, as)
}

// outcomes lists the messages into which a fault turns an action's own.
func (c *compiler) outcomes(fault Fault, label actionKey) (messages []int) {
	switch fault.Kind {
	case Lost:
		return []int{None}
	case Delayed:
		return []int{c.numbers[label.word]}
	}
	candidates := fault.As
	if len(candidates) == 0 {
		candidates = c.messages
	}
	for _, word := range candidates {
		_, own := c.specified[actionKey{label.component, label.verb, word}]
		if word != label.word && (own || len(fault.As) > 0) {
			messages = append(messages, c.numbers[word])
		}
	}
	return messages
}

func (c *compiler) mutate(specified int, kind string, message int) {
	action := c.Actions[specified]
	action.Fault, action.message = kind, message
	if kind == Wrong {
		action.Name += " as " + c.messages[message]
	} else {
		action.Name += " (" + kind + ")"
	}
	if !c.mutated[action.Name] {
		c.mutated[action.Name], c.Actions = true, append(c.Actions, action)
	}
}

// addMoves lists each decision, followed by its variants with one mutated part.
func (c *compiler) addMoves() error {
	mutants := make([][]int, len(c.keys))
	for a := len(c.keys); a < len(c.Actions); a++ {
		mutants[c.Actions[a].Specified] = append(mutants[c.Actions[a].Specified], a)
	}
	for a, label := range c.keys {
		if label.verb == receives {
			continue
		}
		decision := &c.Actions[a]
		c.Moves = append(c.Moves, Move{decision.Name, a, None})
		for _, mutant := range mutants[a] {
			c.Moves = append(c.Moves, Move{c.Actions[mutant].Name, a, mutant})
		}
		for component := 0; label.verb == sends && component < len(c.Components); component++ {
			if listener := c.listeners[decision.message][component]; listener != None && component != label.component {
				for _, mutant := range mutants[listener] {
					c.Moves = append(c.Moves, Move{decision.Name + "; " + c.Actions[mutant].Name, a, mutant})
				}
			}
		}
		if len(c.Moves) > maxActions {
			return setting.Errorf("faults", "make more actions than the limit of %d; name the components or messages that they apply to", maxActions)
		}
	}
	c.Moves = append(c.Moves, Move{"wait", None, None})
	named := map[string]bool{}
	for _, action := range c.Actions {
		if named[action.Name] {
			return setting.Errorf("components", "two actions would both be called %q; rename a component or a message", action.Name)
		}
		named[action.Name] = true
	}
	return nil
}
