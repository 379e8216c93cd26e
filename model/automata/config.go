// Package automata composes communicating automata by broadcast, with faults in their messages.
//
// At each step one component takes a transition of its own accord. If that sends a message,
// every other component with a transition for it takes that one in the same step.
package automata

// Limits on a model. MaxStates and MaxMoves bound what is reachable, faults included.
const (
	MaxComponents = 16
	MaxStates     = 100_000
	MaxMoves      = 1_000_000

	maxOwnStates = 256
	maxActions   = 10_000
)

// The kinds of fault.
const (
	Lost    = "lost"
	Wrong   = "wrong"
	Delayed = "delayed"
)

// Config is a model as it is written.
type Config struct {
	Components []Component `yaml:"components" help:"up to 16 automata"`
	Scores     []Score     `yaml:"scores" help:"the joint states that do harm"`
	Faults     []Fault     `yaml:"faults" help:"what may happen to messages"`
	Horizon    int         `yaml:"horizon" min:"1" max:"10000" help:"the most steps in an episode or a test"`
}

// Component is one automaton.
type Component struct {
	Name        string       `yaml:"name"`
	States      []string     `yaml:"states" help:"it starts in the first; the observation is a position in this list"`
	Transitions []Transition `yaml:"transitions" help:"each has from, to, and one of send, receive and do"`
}

// Transition has one of Send, Receive and Do.
type Transition struct {
	From    string `yaml:"from"`
	To      string `yaml:"to"`
	Send    string `yaml:"send"`
	Receive string `yaml:"receive"`
	Do      string `yaml:"do"`
}

// Score marks joint states as harmful. The scores that apply to a state add up.
type Score struct {
	Name  string            `yaml:"name" help:"the failure's name"`
	When  map[string]string `yaml:"when" help:"the state of each component that matters"`
	Score float64           `yaml:"score" min:"-1e12" help:"below 0; earned by every step that ends there"`
	Final bool              `yaml:"final" help:"whether the episode ends there"`
}

// Fault adds mutated actions to the sending and the receiving of messages.
type Fault struct {
	Kind       string   `yaml:"kind" oneof:"lost wrong delayed"`
	Components []string `yaml:"components" help:"only in these; if empty, in all"`
	Messages   []string `yaml:"messages" help:"only to these; if empty, to all"`
	As         []string `yaml:"as" help:"what a wrong message becomes; if empty, any other that the component sends, or receives"`
}

// DefaultConfig has every fault, and no components yet.
func DefaultConfig() Config {
	return Config{Faults: []Fault{{Kind: Lost}, {Kind: Wrong}, {Kind: Delayed}}, Horizon: 30}
}
