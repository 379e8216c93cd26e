package catalog

import (
	"context"
	"reflect"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/env/vacuum"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Contest is implemented by the options of systems whose mechanisms can be rated.
type Contest interface {
	Contenders() ([]corridor.Contender, error)
}

// Wearing is implemented by the options of systems that use something up as they run.
// StopWear keeps that from happening, so that only faults change what is solvable.
type Wearing interface {
	StopWear()
}

// Outside is implemented by the options of systems that reach beyond Gauntlet, as by
// starting a program. Only a config may name those, never a case.
type Outside interface {
	// SetDir sets the folder that the program runs in.
	SetDir(dir string)
}

// Drawer is implemented by the options of systems that can be drawn as text. The
// action is the one that led to the state, or nil after a reset.
type Drawer interface {
	Draw(state *env.State, action *env.Action) string
	Legend() string
}

// Solver is implemented by the options of systems whose optimum can be computed.
type Solver interface {
	Solve(ctx context.Context, seed int64, steps int) (Optimum, error)
}

// Optimum is the best that any tester could do.
type Optimum = vacuum.Optimum

// Placer is implemented by the options of systems with start fields that no tester chooses
// during a run, but that a person sets up in a lab.
type Placer interface{ Placed() []string }

// Warnings lists what is legal in a system's options but probably a mistake, such as a part of a
// model that nothing uses.
func Warnings(options any) []string {
	if doubtful, ok := options.(interface{ Warnings() []string }); ok {
		return doubtful.Warnings()
	}
	return nil
}

// Slip returns the first thing that looks misspelt in a system's model, which [Open] lets through.
// A model that still has the recorded version has none.
func Slip(options any, recorded string) error {
	if modelled, ok := options.(interface{ Slip(string) error }); ok {
		return modelled.Slip(recorded)
	}
	return nil
}

// Paths returns those of a kind of system's keys that name files, each with the names of what is
// built in, which it takes as they are.
func Paths(kind string) map[string][]string {
	paths := map[string][]string{}
	for _, system := range Systems {
		if system.Name != kind {
			continue
		}
		for _, field := range reflect.VisibleFields(reflect.TypeOf(system.Defaults()).Elem()) {
			if tag := field.Tag.Get("path"); tag != "" {
				paths[setting.Key(field)] = strings.Fields(strings.TrimPrefix(tag, "true"))
			}
		}
	}
	return paths
}
