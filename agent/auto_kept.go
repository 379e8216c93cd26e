package agent

import (
	"cmp"

	"github.com/gauntlet/gauntlet/policy"
)

// keptState holds the best policy that a turn has ended with, since the next turn retrains the players.
type keptState struct {
	// Found sums the worth of the new failures of each kind.
	Found []float64
	// File is empty until there is a policy. Sureness is how surely that failed an episode in Margin's turn.
	File     []byte
	Margin   int
	Sureness float64
}

func (k *keptState) observe(step *Step, objective *Objective) {
	for i, failure := range step.To.Failures {
		if step.New[i] {
			k.Found = append(k.Found, make([]float64, max(failure.Kind+1-len(k.Found), 0))...)
			k.Found[failure.Kind] += objective.Worth[failure.Kind]
		}
	}
}

// merit is the worth of the new failures that a margin leads to.
func (a *Auto) merit(margin int) (merit float64) {
	for _, kind := range a.objective.soughtBy(margin) {
		if kind < len(a.Kept.Found) {
			merit += a.Kept.Found[kind]
		}
	}
	return merit
}

func (a *Auto) sureness() float64 { return max(a.thrift.hunter.Record.surely(), a.huntersRival()) }

// keptIsBetter compares the kept policy with the present turn's: by their margins' merits, and then by their records.
func (a *Auto) keptIsBetter() bool {
	return a.kept != nil && a.objective.inTurn(a.Kept.Margin) && a.objective.inTurn(a.objective.Margin) &&
		cmp.Or(cmp.Compare(a.merit(a.Kept.Margin), a.merit(a.objective.Margin)), cmp.Compare(a.Kept.Sureness, a.sureness())) > 0
}

// keep is called as a turn ends.
func (a *Auto) keep() error {
	margin := a.objective.Margin
	if !a.objective.inTurn(margin) || a.merit(margin) == 0 || a.keptIsBetter() {
		return nil
	}
	file, err := policy.Marshal(a.Policy())
	if err != nil {
		return err
	}
	a.Kept.File, a.Kept.Margin, a.Kept.Sureness = file, margin, a.sureness()
	return a.openKept()
}

func (a *Auto) openKept() (err error) {
	if a.kept = nil; len(a.Kept.File) > 0 {
		a.kept, err = policy.Unmarshal(a.Kept.File, a.planning.model.setup.Backend)
	}
	return err
}
