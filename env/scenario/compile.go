package scenario

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// compiler keeps the first mistake, and lets the stage that met it run to its end.
type compiler struct {
	*Model
	*file
	err error

	names    map[string]*variable
	defs     map[string]*definition
	calls    map[string]*definition
	children map[string][]*variable
	rivals   map[string][]*variable
	// emitted and awaited have a key at which each event stands, and quoted the words that expressions name.
	emitted, awaited map[string]string
	quoted           map[string]bool
	labels           map[string]int
	actions          map[string]bool
	expanded         int
	weighted         bool
	undecided        []*variable
}

func (c *compiler) fail(key, format string, args ...any) {
	if c.err == nil {
		c.err = c.blame(key, format, args...)
	}
}

func (c *compiler) warn(key, format string, args ...any) {
	if text := c.blame(key, format, args...).Error(); !slices.Contains(c.warnings, text) {
		c.warnings = append(c.warnings, text)
	}
}

func compile(document *config.Document, written *file, aim string) (*Model, error) {
	c := &compiler{
		Model: &Model{document: document, initial: make([]float64, fixedSlots)}, file: written,
		names: map[string]*variable{}, defs: map[string]*definition{}, calls: map[string]*definition{},
		children: map[string][]*variable{}, rivals: map[string][]*variable{}, labels: map[string]int{}, actions: map[string]bool{},
		emitted: map[string]string{}, awaited: map[string]string{}, quoted: map[string]bool{},
	}
	for _, stage := range []func(){
		c.header, c.declareFeatures, c.declareVariables, c.declareMachines, c.declarePlaces, c.declareSystem, c.declareDefs,
		c.checkDefs, c.compileConstraints, c.compileChoices, c.compileMachines, c.compileNet, c.checkHandlers, c.compilePairs,
		c.compileObservation, func() { c.compileReward(aim) }, c.checkEvents, c.checkDeadEnds, c.finish,
	} {
		if stage(); c.err != nil {
			return nil, c.err
		}
	}
	return c.Model, nil
}

func (c *compiler) header() {
	switch {
	case c.Version > FormatVersion:
		c.fail("version", "is %d and this Gauntlet reads up to %d; use a newer Gauntlet", c.Version, FormatVersion)
	case c.Version != FormatVersion:
		c.fail("version", "a model needs the line \"version: %d\"", FormatVersion)
	case len(c.Net.Transitions) == 0:
		c.fail("net.transitions", "a model needs at least one")
	}
	c.spec.Name = cmp.Or(c.Name, "scenario")
	c.chosen, c.cursor = c.counter(maxMoves), c.counter(float64(len(c.Machines)))
}

func (c *compiler) compileConstraints() {
	for i, text := range c.Constraints {
		s := &scope{key: setting.Path("constraints", i)}
		holds := c.condition(s, text)
		c.rules = append(c.rules, rule{key: s.key, text: text, holds: holds, reads: s.reads})
	}
}

// add makes a move one of the game's actions, under a name that no other has.
func (c *compiler) add(m *move, name string) string {
	if len(c.moves) >= maxMoves {
		c.fail(m.key, "the model has more than the limit of %d arcs, transitions and initial values", maxMoves)
		return name
	}
	unique := name
	for n := 2; c.actions[unique]; n++ {
		unique = fmt.Sprintf("%s #%d", name, n)
	}
	c.actions[unique] = true
	m.action, c.moves, c.spec.Actions.Names = len(c.moves), append(c.moves, m), append(c.spec.Actions.Names, unique)
	return unique
}

func (c *compiler) finish() {
	for _, label := range c.document.Names("risks") {
		kind := slices.Index(c.spec.FailureNames(), label)
		if kind < 0 {
			c.fail("risks."+label, "no assertion has this label; %s", setting.Suggest(label, c.spec.FailureNames()))
			return
		}
		c.spec.Failures[kind].Risk = c.Risks[label]
	}
	actions := &c.spec.Actions
	actions.Names = append(actions.Names, beginAction)
	if actions.Markov = c.weighted; !c.weighted {
		actions.Probabilities = slices.Repeat([]float64{1 / float64(len(actions.Names))}, len(actions.Names))
	}
	// The names stand in for the order of the keys, which JSON forgets.
	text, _ := json.Marshal([]any{c.file, actions.Names})
	c.spec.Version = fmt.Sprintf("1-%.4x", sha256.Sum256(text))
	if err := c.spec.Validate(); err != nil {
		c.fail("", "%v", err)
	}
}

// intern returns a name's position in a list, to which it is added if new.
func intern(list *[]string, name string) int {
	if i := slices.Index(*list, name); i >= 0 {
		return i
	}
	*list = append(*list, name)
	return len(*list) - 1
}

const namePattern = `[\pL_][\pL\d_]*`

var (
	plainName = regexp.MustCompile(`^` + namePattern + `$`)
	reserved  = []string{
		"sut", "fault", "failed", "fresh", "fresh_states", "fresh_pairs", "tokens", "budget", "within",
		"true", "false", "nil", "and", "or", "not", "in", "if", "else", "let", "matches", "contains", "startsWith", "endsWith",
	}
)

// claim checks a name that expressions will use.
func (c *compiler) claim(key, name string) {
	switch {
	case !plainName.MatchString(name):
		c.fail(key, "%q is not a name: use letters, digits and _", name)
	case slices.Contains(reserved, name):
		c.fail(key, "%q has a meaning of its own in expressions; choose another name", name)
	case c.names[name] != nil || c.defs[name] != nil:
		c.fail(key, "the name %q is already taken", name)
	}
}
