package transducer

import (
	"embed"

	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/model/dot"
	"github.com/gauntlet/gauntlet/model/mealy"
)

// Config names the machines.
type Config struct {
	Machine       string `yaml:"machine" path:"session session-faulty" help:"the system: a DOT file with edges labelled input/output, or the example session or session-faulty"`
	Specification string `yaml:"specification" path:"session session-faulty" help:"another machine, which may be nondeterministic or partial; an output that it does not allow is a failure"`
	Horizon       int    `yaml:"horizon" min:"0" max:"10000000" help:"the most steps in an episode; 0 for no limit, which suits 'suite run'"`
}

//go:embed *.dot
var examples embed.FS

// Load reads an example or a file, and returns its text too.
func Load(name string) (*mealy.Machine, []byte, error) {
	text, err := examples.ReadFile(name + ".dot")
	if err != nil {
		if text, err = textfile.ReadPast(name, dot.MaxBytes); err != nil {
			return nil, nil, err
		}
	}
	graph, err := dot.Parse(name, text)
	if err != nil {
		return nil, nil, err
	}
	machine, err := mealy.FromGraph(graph)
	return machine, text, err
}
