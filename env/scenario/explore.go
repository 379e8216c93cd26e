package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

const (
	// maxStateBytes and maxEdges bound an exploration's memory, whatever its limit of states.
	maxStateBytes = 1 << 30
	maxEdges      = 50_000_000
	maxMistakes   = 20
)

// ErrTooLarge is wrapped by an exploration that passes a limit.
var ErrTooLarge = errors.New("the model is too large to explore")

// Exploration is all that a model can do against its own handlers.
type Exploration struct {
	Model   string `json:"model"`
	Fault   string `json:"fault"`
	Horizon int    `json:"horizon"`
	// States are those in which the tester chooses, and Edges the choices.
	States   int       `json:"states"`
	Edges    int       `json:"edges"`
	Failures []Finding `json:"failures"`
	// RandomRate is the exact chance that an episode of uniform choices fails. NominalRate goes by the weights.
	RandomRate  float64    `json:"random_rate"`
	NominalRate float64    `json:"nominal_rate"`
	Coverage    []Coverage `json:"coverage"`
	// Mistakes are the model's own. The paths that meet one are discarded.
	Mistakes []Mistake `json:"model_errors"`
	Warnings []string  `json:"warnings"`

	model *Model
	// Node 0 stands before the start, with one edge. A node's edges run from its first to the next node's.
	nodes []node
	edges []edge
	// coveredBy has the first edge to cover each label, or -1.
	coveredBy []int32
}

// Finding is a distinct failure, with a shortest way to it.
type Finding struct {
	Failure   string   `json:"failure"`
	Signature string   `json:"signature"`
	Decisions int      `json:"decisions"`
	Actions   []string `json:"actions"`

	edge int32
}

// Mistake is an error in the model, with a shortest way to it.
type Mistake struct {
	Error   string   `json:"error"`
	Actions []string `json:"actions"`
}

type node struct{ first, via int32 }

type edge struct {
	from, to, action int32
	nominal          float64
}

// An edge that leads to no node ends in one of these ways.
const (
	finished int32 = -1 - iota
	failed
	discarded
)

type explorer struct {
	*Exploration
	*play
	states   []string
	known    map[string]int32
	found    map[env.Failure]bool
	mistaken map[string]bool
	buffer   []byte
	bytes    int
}

// Explore visits every state, breadth first, and gives up beyond maxStates of them.
func (m *Model) Explore(ctx context.Context, maxStates int) (*Exploration, error) {
	x := &Exploration{
		Model: m.spec.Name, Horizon: m.spec.Horizon, Failures: []Finding{}, Mistakes: []Mistake{}, Warnings: append([]string{}, m.warnings...),
		model: m, nodes: []node{{via: -1}}, coveredBy: slices.Repeat([]int32{-1}, len(m.spec.Labels)),
	}
	if len(m.faults) > 0 {
		x.Fault = m.faults[m.fault]
	}
	e := &explorer{Exploration: x, play: m.newPlay(), states: []string{""}, known: map[string]int32{}, found: map[env.Failure]bool{}, mistaken: map[string]bool{}}
	e.record(edge{action: int32(len(m.moves)), nominal: 1}, e.begin(0))
	for at := 1; at < len(x.nodes); at++ {
		switch {
		case len(x.nodes)-1 > maxStates:
			return nil, fmt.Errorf("%w: it has more than the limit of %d states%s", ErrTooLarge, maxStates, e.growth())
		case e.bytes > maxStateBytes || len(x.edges) > maxEdges:
			return nil, fmt.Errorf("%w: its first %d states take more than 1 GiB%s", ErrTooLarge, len(x.nodes)-1, e.growth())
		case at%1024 == 0 && ctx.Err() != nil:
			return nil, ctx.Err()
		}
		if err := e.expand(int32(at)); err != nil {
			return nil, err
		}
	}
	x.States, x.Edges = len(x.nodes)-1, len(x.edges)-1
	x.nodes = append(x.nodes, node{first: int32(len(x.edges))})
	x.Coverage = m.Coverage(func(label int) bool { return x.coveredBy[label] >= 0 })
	return x, x.rate(ctx)
}

func (e *explorer) expand(at int32) error {
	state := []byte(e.states[at])
	e.load(state)
	if err := e.offer(); err != nil {
		return err
	}
	options, weights, total := slices.Clone(e.options), make([]float64, len(e.options)), 0.0
	for i, m := range options {
		weight, err := e.weigh(m)
		if err != nil {
			return err
		}
		weights[i], total = weight, total+weight
	}
	e.nodes[at].first = int32(len(e.edges))
	for i, m := range options {
		nominal := 1 / float64(len(options))
		if total > 0 {
			nominal = weights[i] / total
		}
		e.load(state)
		e.forgetLabels()
		e.record(edge{from: at, action: int32(m.action), nominal: nominal}, e.proceed(m))
	}
	return nil
}

// record adds the edge that the interpreter has just followed.
func (e *explorer) record(followed edge, err error) {
	id := int32(len(e.edges))
	e.edges = append(e.edges, followed)
	to := &e.edges[id].to
	switch {
	case errors.Is(err, errFailed):
		if *to = failed; !e.found[e.failure] {
			e.found[e.failure] = true
			actions := e.names(e.path(id))
			e.Failures = append(e.Failures, Finding{e.spec.Failures[e.failure.Kind].Name, e.failure.Signature, len(actions), actions, id})
		}
	case err != nil:
		if *to = discarded; len(e.Mistakes) < maxMistakes && !e.mistaken[placeOf(err)] {
			e.mistaken[placeOf(err)] = true
			e.Mistakes = append(e.Mistakes, Mistake{err.Error(), e.names(e.path(id))})
		}
		return
	case len(e.options) == 0:
		*to = finished
	default:
		e.buffer = e.save(e.buffer[:0])
		if *to = e.known[string(e.buffer)]; *to == 0 {
			state := string(e.buffer)
			*to, e.bytes = int32(len(e.nodes)), e.bytes+len(state)
			e.known[state], e.states, e.nodes = *to, append(e.states, state), append(e.nodes, node{via: id})
		}
	}
	for _, label := range e.labels {
		if e.coveredBy[label] < 0 {
			e.coveredBy[label] = id
		}
	}
}

// growth names the variable with the most values in a sample of the states, as the likely cause of their number.
func (e *explorer) growth() string {
	const sampled = 2000
	seen := make([]map[float64]bool, len(e.state))
	for i := range seen {
		seen[i] = map[float64]bool{}
	}
	for at := 1; at < len(e.states); at += len(e.states)/sampled + 1 {
		e.load([]byte(e.states[at]))
		for i, v := range e.state {
			seen[i][e.slots[v.slot]] = true
		}
	}
	cause, most := "", 0
	for i, v := range e.state {
		if v.name != "" && len(seen[i]) > most {
			cause, most = fmt.Sprintf("; %s takes the most values, at least %d", v.name, len(seen[i])), len(seen[i])
		}
	}
	return cause
}

// path lists the decisions of a shortest way along an edge.
func (x *Exploration) path(last int32) (actions []env.Action) {
	for at := last; at > 0; at = x.nodes[x.edges[at].from].via {
		actions = append(actions, env.Action{Index: int(x.edges[at].action)})
	}
	slices.Reverse(actions)
	return actions
}

func (x *Exploration) names(actions []env.Action) []string {
	names := make([]string, len(actions))
	for i, action := range actions {
		names[i] = x.model.spec.Actions.Describe(action)
	}
	return names
}
