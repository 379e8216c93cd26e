package agent

import (
	"encoding/gob"

	"github.com/gauntlet/gauntlet/env"
)

// manner is how much computation an episode of [Auto] gets.
type manner int

const (
	// inFull, any player may play and all learn.
	inFull manner = iota
	// inHaste, only the players without networks play and learn.
	inHaste
	byHunter
)

// thrift keeps long runs cheap. Until a set number of steps every episode is played in full.
// From then on that must earn its steps by finding more than the cheaper manners do.
type thrift struct {
	after     int64
	objective *Objective
	hunter    *hunter
	// opening is the manner of the episode that is being opened.
	opening manner
	*thriftState
}

// thriftState is saved within autoState, so that checkpoints which lack it still open.
type thriftState struct {
	Steps   int64
	Manners bandit
	Lanes   []manner
	// Yield is the new risk that a step played in full has lately brought.
	Yield float64
	// Earned is the number of steps up to which its findings have paid for playing in full.
	Earned float64
	// Hunting says that the hunter has played, and so is in the checkpoint.
	Hunting bool
}

// ampleYield is worth its cost, whatever the cheaper manners might find.
const ampleYield = 1.0 / 500

func newThrift(after int64, state *thriftState, setup Setup) (*thrift, error) {
	*state = thriftState{Manners: newManners(), Lanes: make([]manner, setup.Lanes)}
	hunter, err := newHunter(setup)
	return &thrift{after: after, objective: setup.Objective, hunter: hunter, thriftState: state}, err
}

func newManners() bandit { return newBandit(0, 0, 0) }

// open settles the manner of the lane's next episode.
func (t *thrift) open(lane int) manner {
	if t.hunts(lane) {
		t.hunter.close(lane)
	}
	if t.opening = inFull; t.Steps >= max(t.after, int64(t.Earned)) && t.Yield < ampleYield {
		// The hunter needs many steps to show what it can do, and the longer the run the more it gets.
		age, arms := float64(t.Steps)/float64(t.after), t.Manners.Arms
		arms[inFull].Hope, arms[inHaste].Hope, arms[byHunter].Hope = 0.01+10/(age*age*age), min(age, 10), min(5*age, 50)
		t.opening = manner(t.Manners.choose(func(int) bool { return true }))
	}
	t.Lanes[lane] = t.opening
	t.Hunting = t.Hunting || t.hunts(lane)
	return t.opening
}

func (t *thrift) hunts(lane int) bool { return t.Lanes[lane] == byHunter }

// bars reports whether a player is too costly for the episode that is being opened.
func (t *thrift) bars(p player) bool {
	return t.opening == inHaste && (p == byPlanner || p == byFutures)
}

func (t *thrift) pay(lane int, gain, fresh float64) {
	// Players that have found much are the likeliest to find the rest, even after a lull.
	const lately, stepsPerFinding = 5000, 200
	if t.Steps++; t.Lanes[lane] == inFull {
		t.Yield += (fresh - t.Yield) / lately
		t.Earned += stepsPerFinding * fresh
	}
	t.Manners.pay(int(t.Lanes[lane]), gain)
}

// observe credits a step to its manner. Repeats count a little, so that once all is known the
// steps stay with whoever fails the system most.
func (t *thrift) observe(step *Step) {
	const novelty = 0.98
	if step.To.End != env.Lost {
		t.pay(step.Lane, t.objective.Gain(step, t.objective.NoveltyOr(novelty)), t.objective.Gain(step, 1))
	}
}

func (t *thrift) direct(lane int, state *env.State) Direction {
	hopeless := t.hunter.direct(lane, state)
	if hopeless {
		t.pay(lane, 0, 0)
	}
	return Direction{Abandon: hopeless}
}

func (t *thrift) adapt(relearned bool) error {
	// What was learned no longer holds, so the costly players get as long as they had at first.
	t.Steps, t.Yield, t.Earned, t.Manners = 0, 0, 0, newManners()
	clear(t.Lanes)
	return t.hunter.adapt(relearned)
}

func (t *thrift) Save(encoder *gob.Encoder) error {
	if !t.Hunting {
		return nil
	}
	return t.hunter.state().save(encoder)
}

func (t *thrift) Load(decoder *gob.Decoder) error {
	if !t.Hunting {
		return nil
	}
	return t.hunter.state().load(decoder)
}

// hunterIsSurest reports whether the hunter's policy fails a fresh episode more surely than any other player's.
func (a *Auto) hunterIsSurest() bool { return a.thrift.hunter.Record.surely() > a.huntersRival() }

// huntersRival is how surely the best of the other players fails an episode.
func (a *Auto) huntersRival() float64 {
	rival := max(a.fuzzer.Corpus.surest().Transplants.surely(), 0)
	for _, r := range a.Records {
		rival = max(rival, r.surely())
	}
	return rival
}
