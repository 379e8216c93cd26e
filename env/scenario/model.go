package scenario

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	// maxMoves bounds the arcs, transitions and initial values of a model.
	maxMoves = 10_000
	// maxUnchosen bounds the moves between two decisions.
	maxUnchosen = 1000
	maxBudget   = 1_000_000_000
)

// These slots come first, and are no part of the state.
const (
	// slotTrouble is set by arithmetic that has no answer.
	slotTrouble = iota
	slotFailed
	// slotFresh begins a count for each group of labels.
	slotFresh
	fixedSlots = slotFresh + int(groups)
)

// Model is a compiled model. Any number of games may share it.
type Model struct {
	document *config.Document
	spec     env.Spec
	warnings []string

	// initial has every slot's value at a reset, and state the variables that make up a state.
	initial []float64
	state   []*variable
	words   []string
	// context is what a system is told, and reported what it may set.
	context, reported []*variable

	// open variables are the tester's to choose, and chosen counts those that are settled.
	open     *solver
	choices  [][]*move
	chosen   *variable
	rules    []rule
	machines []*machine
	// cursor is the next machine to hear the event at the head of the queue.
	cursor      *variable
	events      []string
	places      []*variable
	transitions []*move
	moves       []*move

	faults     []string
	faultSlots []int
	fault      int
	handlers   []Handler

	groups         []group
	pairs          []pairing
	observed       []term
	reward, margin eval
}

// move is an initial value, an arc from one state, or a transition.
type move struct {
	// key is where it is written, and site how a signature names it.
	key, site     string
	action        int
	guard, weight eval
	after         float64
	events        []int
	flows         []flow
	do            []statement
}

// rule is a constraint.
type rule struct {
	key, text string
	holds     eval
	reads     []*variable
}

// blame returns an error at the line of a key.
func (m *Model) blame(key, format string, args ...any) error {
	return m.document.Locate(setting.Errorf(key, format, args...))
}

// compiler keeps the first mistake, and lets the stage that met it run to its end.
type compiler struct {
	*Model
	*file
	err error

	names     map[string]*variable
	defs      map[string]*definition
	calls     map[string]*definition
	children  map[string][]*variable
	rivals    map[string][]*variable
	emitted   map[int]bool
	labels    map[string]int
	expanded  int
	weighted  bool
	undecided []*variable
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
		children: map[string][]*variable{}, rivals: map[string][]*variable{}, emitted: map[int]bool{}, labels: map[string]int{},
	}
	for _, stage := range []func(){
		c.header, c.declareFeatures, c.declareVariables, c.declareMachines, c.declarePlaces, c.declareSystem, c.declareDefs,
		c.checkDefs, c.compileConstraints, c.compileChoices, c.compileMachines, c.compileNet, c.checkHandlers, c.compilePairs,
		c.compileObservation, func() { c.compileReward(aim) }, c.finish,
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
		s := &scope{key: item("constraints", i)}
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
	for n := 2; c.labels["action "+unique] != 0; n++ {
		unique = fmt.Sprintf("%s #%d", name, n)
	}
	c.labels["action "+unique] = 1
	m.action, c.moves, c.spec.Actions.Names = len(c.moves), append(c.moves, m), append(c.spec.Actions.Names, unique)
	return unique
}

// checkEvents lets an arc wait for an event that only a real system sends. Beside an event that no arc takes,
// though, one of the two is misspelt, and the oracle would miss the event and blame the system.
func (c *compiler) checkEvents() {
	var unheard []string
	for event, name := range c.events {
		if !slices.ContainsFunc(c.moves, func(m *move) bool { return slices.Contains(m.events, event) }) {
			unheard = append(unheard, name)
		}
	}
	for _, m := range c.moves {
		for _, event := range m.events {
			switch name := c.events[event]; {
			case c.emitted[event]:
			case len(unheard) > 0:
				c.fail(m.key, "nothing emits %q, and no arc takes %q; spell them alike, or let a handler emit what the system sends", name, unheard)
			default:
				c.warn(m.key, "nothing in the model emits %q", name)
			}
		}
	}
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
	c.checkEvents()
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

func item(key string, i int) string { return fmt.Sprintf("%s.%d", key, i) }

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
