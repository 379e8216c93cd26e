package main

import "github.com/urfave/cli/v3"

func suiteCommand(out *output) *cli.Command {
	return &cli.Command{Name: "suite", Usage: "make and use folders of cases", Commands: []*cli.Command{
		buildCommand(out),
		compressCommand(out),
		evolveCommand(out),
		suiteRunCommand(out),
		transferCommand(out),
		walksCommand(out),
		scoreCommand(out),
		reduceCommand(out),
	}}
}
