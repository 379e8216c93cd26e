package agent

import (
	"encoding/gob"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// QTableConfig sets up a [QTable].
type QTableConfig struct {
	LearningRate float64     `yaml:"learning_rate" above:"0" max:"1" help:"how far a value moves towards its target"`
	Discount     float64     `yaml:"discount" min:"0" max:"1" help:"what a reward one step later is worth"`
	Bins         int         `yaml:"bins" min:"1" max:"1000000" help:"cells for each bounded observation field that takes fractional values"`
	MaxStates    int         `yaml:"max_states" min:"1" help:"states beyond this many are not learned"`
	Candidates   int         `yaml:"candidates" min:"1" max:"100000" help:"real-valued actions: how many are drawn, once, to choose among"`
	Exploration  Exploration `yaml:"exploration"`
}

// DefaultQTableConfig suits small games.
func DefaultQTableConfig() QTableConfig {
	return QTableConfig{
		LearningRate: 0.2, Discount: 0.95, Bins: 10, MaxStates: 1_000_000, Candidates: 32,
		Exploration: Exploration{From: 1, To: 0.05, Steps: 5000, Hold: 1},
	}
}

// Ignores implements [Selective].
func (QTableConfig) Ignores(key string, _ Aim) bool { return key == "margin" }

// QTable is tabular Q-learning (Watkins, 1989).
type QTable struct {
	config    QTableConfig
	objective *Objective
	table     *policy.Table
	explorer  *explorer
	progress  Progress
}

// NewQTable returns a learner with an empty table.
func NewQTable(config QTableConfig, setup Setup) (*QTable, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	q := &QTable{config: config, objective: setup.objective(), explorer: newExplorer(config.Exploration, setup)}
	var menu []float64
	if actions := &setup.Spec.Actions; !actions.Finite() {
		candidates, action := policy.NewCandidates(actions), env.NewActions(setup.Spec, 1)[0]
		candidates.Draw(nil, config.Candidates, q.explorer.Random.Rand)
		for i := range config.Candidates {
			candidates.Choose(i, &action)
			menu = append(menu, action.Vector...)
		}
		q.explorer.sample = func(_ *env.State, action *env.Action) {
			q.table.Choose(q.explorer.Random.IntN(config.Candidates), action)
		}
	}
	q.table = policy.NewTable(setup.Spec, config.Bins, menu)
	return q, nil
}

// Act implements [Agent].
func (q *QTable) Act(lane int, state *env.State, action *env.Action) {
	q.explorer.act(lane, state, q.table, action)
}

// Observe implements [Agent].
func (q *QTable) Observe(step *Step) error {
	from, action, to := step.From, step.Action, step.To
	q.explorer.observe(step.Lane, to)
	if to.End == env.Lost {
		return nil
	}
	target := q.objective.Reward(step)
	if to.End != env.Terminated {
		target += q.config.Discount * float64(q.table.Best(to))
	}
	surprise := target - float64(q.table.Of(from)[action.Index])
	q.progress.Updates++
	q.progress.TotalLoss += surprise * surprise
	if surprise == 0 {
		return nil
	}

	cell, change := q.table.Cell(from), float32(q.config.LearningRate*surprise)
	row, known := q.table.Rows[string(cell)]
	if i := slices.IndexFunc(row, func(e policy.Entry) bool { return int(e.Action) == action.Index }); i >= 0 {
		row[i].Value += change
	} else if known || len(q.table.Rows) < q.config.MaxStates {
		q.table.Rows[string(cell)] = append(row, policy.Entry{Action: int32(action.Index), Value: change})
	}
	return nil
}

// Policy implements [Agent].
func (q *QTable) Policy() policy.Policy { return q.table }

// Progress implements [Agent].
func (q *QTable) Progress() Progress {
	q.progress.Epsilon = q.explorer.epsilon()
	return q.progress
}

func (q *QTable) state() saved { return saved{&q.explorer.explorerState, &q.table.Rows, &q.progress} }

// Save implements [Agent].
func (q *QTable) Save(encoder *gob.Encoder) error { return q.state().save(encoder) }

// Load implements [Agent].
func (q *QTable) Load(decoder *gob.Decoder) error { return q.state().load(decoder) }
