package agent

import (
	"cmp"
	"encoding/gob"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// MCTSConfig sets up an [MCTS].
type MCTSConfig struct {
	Segments      int     `yaml:"segments" min:"1" max:"1000000" help:"the parts of an episode, each with one action held throughout"`
	Widening      float64 `yaml:"widening" min:"0" max:"1" help:"a node visited n times may have tried n to this power actions"`
	StartWidening float64 `yaml:"start_widening" min:"0" max:"1" help:"n episodes may have tried n to this power seeds; 0 for as few as possible"`
	Optimism      float64 `yaml:"optimism" min:"0" max:"1e6" help:"the weight of the bonus for branches that were seldom tried"`
	Greed         float64 `yaml:"greed" min:"0" max:"1" help:"how far a branch is judged by its best episode instead of its mean"`
	Repeat        float64 `yaml:"repeat" min:"0" max:"1" help:"the chance that a new segment keeps the action of the one before"`
	MarginWeight  float64 `yaml:"margin_weight" min:"0" max:"1e6" help:"the reward for lowering the margin by its usual spread; the riskiest failure pays 1"`
	MaxNodes      int     `yaml:"max_nodes" min:"1" max:"1000000000" help:"a tree larger than this is dropped for a new one"`
	Bookmarks     *int    `yaml:"bookmarks" min:"0" max:"1000000" help:"the most snapshots kept; 0 to replay from the start; by default up to 4096, fewer in long episodes"`
}

// DefaultMCTSConfig suits budgets of hundreds of episodes or more.
func DefaultMCTSConfig() MCTSConfig {
	return MCTSConfig{Segments: 10, Widening: 0.5, StartWidening: 0.75, Optimism: 0.02, Greed: 0.5, Repeat: 0.5, MarginWeight: 0.1, MaxNodes: 100_000}
}

// MCTS is Monte Carlo tree search with progressive widening, as in adaptive stress testing
// (Lee et al., 2015). The root's children are seeds, and all nodes below them are actions.
// An episode returns to a promising node, tries a new action there, and goes on at random.
type MCTS struct {
	judge
	config MCTSConfig
	spec   *env.Spec
	best   *policy.Sequence
	mctsState

	// untried and candidates serve to draw finite and real-valued actions.
	untried    []bool
	candidates *policy.Candidates
}

type mctsState struct {
	Random *env.Random
	Tree   tree
	Walks  []walk
	// Owners has at i the node that holds bookmark i+1. They are reused in turn, from NextBookmark.
	Owners       []int32
	NextBookmark int
	// Longest is the most steps that an episode has taken.
	Longest  int
	Episodes int64
	// Record is the outcome of the policy's sequence, if Recorded.
	Record   outcome
	Recorded bool
}

// walk is a lane's way through the tree.
type walk struct {
	// At is the node that the lane has reached or is on its way to, with Left steps to go.
	// It is the root if the tree was dropped during the episode.
	At   int32
	Left int
	// Ahead lists the nodes still to be replayed, the last first.
	Ahead []int32
	// Growing means that At is new, and Bonus is what failures have earned by being new.
	Growing bool
	Bonus   float64
}

// NewMCTS returns a search with an empty tree.
func NewMCTS(config MCTSConfig, setup Setup) (*MCTS, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	spec, width := setup.Spec, policy.TraceWidth(&setup.Spec.Actions)
	// A bookmark holds the episode that led to it.
	const bookmarkFloats, nodeFloats = 16 << 20, 32
	episode := 2 * float64(cmp.Or(spec.Horizon, 1000)) * float64(len(spec.Observation)+len(spec.Measurements)+width+4)
	config.Bookmarks = cmp.Or(config.Bookmarks, new(min(int(bookmarkFloats/episode), 4096)))
	if !spec.Snapshots {
		config.Bookmarks = new(0)
	}
	err := cmp.Or(
		checkSize("max_nodes", "the tree", float64(config.MaxNodes)*float64(nodeFloats+width)),
		checkSize("bookmarks", "the bookmarks", float64(*config.Bookmarks)*episode),
	)
	if err != nil {
		return nil, err
	}
	m := &MCTS{
		judge: newJudge(setup, config.MarginWeight), config: config, spec: spec, best: policy.NewSequence(spec),
		mctsState: mctsState{Random: env.NewRandom(setup.Seed, "tester"), Tree: tree{Width: width}, Walks: make([]walk, setup.Lanes)},
	}
	if !spec.Actions.Finite() {
		m.candidates = policy.NewCandidates(&spec.Actions)
	}
	m.dropTree()
	return m, nil
}

func (m *MCTS) dropTree() {
	m.Tree.clear()
	m.Owners, m.NextBookmark = m.Owners[:0], 0
	for i := range m.Walks {
		m.Walks[i].At = root
	}
}

// Open implements [Director].
func (m *MCTS) Open(lane int, opening *Opening) {
	if len(m.Tree.Nodes) > m.config.MaxNodes {
		m.dropTree()
	}
	w := &m.Walks[lane]
	*w = walk{At: m.descend(), Ahead: w.Ahead[:0]}
	if w.At == root {
		w.At = m.Tree.add(root)
		m.Tree.plant(w.At, opening.Start)
	}
	for ; ; w.At = m.Tree.Nodes[w.At].Parent {
		if at := &m.Tree.Nodes[w.At]; at.Bookmark != 0 || at.Parent == root {
			opening.Start, opening.Restore = env.Start{Seed: at.Seed, Values: m.Tree.Values[at.Seed]}, int(at.Bookmark)
			return
		}
		w.Ahead = append(w.Ahead, w.At)
	}
}

// Direct implements [Director]. It bookmarks each node that is cheaper to restore than to replay.
func (m *MCTS) Direct(lane int, state *env.State) Direction {
	w, limit := &m.Walks[lane], *m.config.Bookmarks
	if limit == 0 || w.At == root || w.Left > 0 || state.Elapsed < 2 || m.Tree.Nodes[w.At].Bookmark != 0 {
		return Direction{}
	}
	slot := m.NextBookmark
	if slot == len(m.Owners) {
		m.Owners = append(m.Owners, root)
	}
	m.Tree.Nodes[m.Owners[slot]].Bookmark, m.Tree.Nodes[w.At].Bookmark = 0, int32(slot+1)
	m.Owners[slot], m.NextBookmark = w.At, (slot+1)%limit
	return Direction{Bookmark: slot + 1}
}

// Act implements [Agent].
func (m *MCTS) Act(lane int, state *env.State, action *env.Action) {
	w := &m.Walks[lane]
	switch last := len(w.Ahead) - 1; {
	case w.At == root:
		m.spec.Actions.Sample(state.Mask, m.Random.Rand, action)
		return
	case w.Left > 0: // The segment's action is held.
	case last >= 0:
		w.At, w.Ahead = w.Ahead[last], w.Ahead[:last]
		w.Left = int(m.Tree.Nodes[w.At].Steps)
	default:
		w.At, w.Growing = m.grow(w.At, state, action), true
		w.Left = 1 + max(m.Longest-1, state.Elapsed)/m.config.Segments
	}
	policy.Follow(m.Tree.action(w.At), &m.spec.Actions, state, action)
}

// Observe implements [Agent].
func (m *MCTS) Observe(step *Step) error {
	w, to := &m.Walks[step.Lane], step.To
	if w.At == root || to.End == env.Lost {
		return nil
	}
	w.Left, m.Longest = w.Left-1, max(m.Longest, to.Elapsed)
	if at := &m.Tree.Nodes[w.At]; w.Growing {
		at.Steps, at.Own = at.Steps+1, at.Own.then(m.outcomeOf(step, 0))
		if !m.spec.Rewarded {
			at.Found += m.objective.Gain(step, 0)
			w.Bonus += m.objective.Gain(step, 1)
		}
	}
	switch {
	case to.End == env.Running:
	case w.Growing:
		m.Episodes++
		m.keepIfBest(w.At, m.backUp(w.At, w.Bonus))
	default:
		// The replay ended early, so the system does not repeat itself on this branch.
		m.Tree.close(w.At)
	}
	return nil
}

// keepIfBest makes the way to a leaf the policy, if no episode has done better.
func (m *MCTS) keepIfBest(leaf int32, whole outcome) {
	if m.observe(whole); m.Recorded && m.score(whole) <= m.score(m.Record) {
		return
	}
	m.Record, m.Recorded, m.best.Trace = whole, true, m.Tree.trace(m.best.Trace, leaf)
}

// Adapt implements [Adapter]. All that the tree says is outdated.
func (m *MCTS) Adapt(bool) error {
	m.dropTree()
	m.forget()
	m.Recorded = false
	return nil
}

// Policy implements [Agent]. It is the best sequence so far.
func (m *MCTS) Policy() policy.Policy { return m.best }

// Progress implements [Agent]. An update is an episode added to the tree.
func (m *MCTS) Progress() Progress { return Progress{Updates: m.Episodes} }

func (m *MCTS) state() saved { return saved{&m.mctsState, m.margins, &m.best.Trace} }

// Save implements [Agent].
func (m *MCTS) Save(encoder *gob.Encoder) error { return m.state().save(encoder) }

// Load implements [Agent].
func (m *MCTS) Load(decoder *gob.Decoder) error {
	m.Tree = tree{}
	return m.state().load(decoder)
}
