package agent

type player int

const (
	byFuzzer player = iota
	byFutures
	byScout
	byPlanner
	// byFrozenPlanner is the planner's episode, played as its frozen policy would.
	byFrozenPlanner
)

// The scout is at its best before anything has been found, and soon shows what it can do.
const eagerScout, settledScout, scoutingSteps = 32, 2, 5000

// scouts reports whether there is more to go by than a margin, or less.
func (a *Auto) scouts() bool { return len(a.scout.spec.Labels) > 0 || a.objective.Margin < 0 }

func (a *Auto) newPlayers() bandit {
	players := newBandit(1, 0.5, eagerScout, 2)
	if a.scouts() {
		// A handicap lets the scout play several short episodes before the others' first long one.
		const handicap = 50
		players.Arms[byFuzzer].Steps, players.Arms[byFutures].Steps, players.Arms[byPlanner].Steps = handicap, handicap, handicap
	}
	return players
}

// pay records a player's step.
func (a *Auto) pay(by player, gain float64) {
	if a.Players.pay(int(min(by, byPlanner)), gain); gain > 0 || a.Players.Taken > scoutingSteps {
		a.Players.Arms[byScout].Hope = settledScout
	}
}

func (a *Auto) mayPlay(arm int) bool {
	return !a.thrift.bars(player(arm)) && (player(arm) != byPlanner || a.planning.ready()) && (player(arm) != byScout || a.scouts())
}

// surest returns the player whose frozen policy most surely fails a fresh episode.
func (a *Auto) surest() player {
	trace, futures := a.fuzzer.Corpus.surest().Transplants.surely(), a.Records[byFutures].surely()
	switch planner := max(a.Records[byPlanner].surely(), a.Records[byFrozenPlanner].surely()); {
	case !a.scout.spec.Actions.Finite() && len(a.fuzzer.Corpus.Failing) > 0 && max(planner, trace, futures) <= 0:
		// A signal that has failed once is the best bet while no player has a record.
		return byFuzzer
	case planner >= max(trace, futures) && a.planning.ready():
		return byPlanner
	case trace > futures:
		return byFuzzer
	}
	return byFutures
}

// scoutIsAlone reports whether there are failures, but no player with a policy has a record of any.
// A sequence that has failed once is then a better bet than networks that never have.
func (a *Auto) scoutIsAlone() bool {
	return (a.scouts() || a.objective.takesTurns()) && len(a.fuzzer.Corpus.Failing) > 0 && a.Records[byFutures].Hits+a.Records[byPlanner].Hits+a.Records[byFrozenPlanner].Hits == 0
}
