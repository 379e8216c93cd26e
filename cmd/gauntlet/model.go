package main

import (
	"slices"

	"github.com/urfave/cli/v3"
)

func modelCommand(out *output) *cli.Command {
	return &cli.Command{Name: "model", Usage: "explore, learn and rate models, and derive tests from them", Commands: slices.Concat(
		commandGroup("Tests from a model", scenarioCommand(out), conformanceCommand(out), coveringCommand(out), configurationsCommand(out), criticalityCommand(out)),
		commandGroup("Questions about a system", criticalSetsCommand(out), performanceCommand(out), optimumCommand(out), distanceCommand(out)),
		commandGroup("Models from data", learnAutomatonCommand(out), judgeLogCommand(out), influenceCommand(out), plantLogsCommand(out)),
	)}
}
