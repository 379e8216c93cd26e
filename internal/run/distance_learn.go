package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
)

// DistanceLesson says what a distance is learned from, and how. Zero values mean defaults.
type DistanceLesson struct {
	// Sources are run folders, whose steps are read, and configs, on which Steps are recorded.
	Sources   []string
	Overrides []Override
	Steps     int
	// From is a stored distance to fine-tune, which settles the next three.
	From     string
	Method   string
	Discount float64
	HoldOut  []string
	distance.Training
}

// DefaultDistanceSteps are recorded on a config.
const DefaultDistanceSteps = 500_000

// ReadDistance loads a learned distance.
func ReadDistance(path string, backend nn.Backend) (*distance.Learned, error) {
	file, err := catalog.ReadRegular(path)
	if err != nil {
		return nil, InputError{err}
	}
	learned, err := distance.Unmarshal(file, backend)
	if err != nil {
		return nil, Inputf("%s is not a learned distance: %w", path, err)
	}
	return learned, nil
}

// LearnDistance trains a new distance, or fine-tunes a stored one.
func LearnDistance(ctx context.Context, lesson DistanceLesson, backend nn.Backend) (learned *distance.Learned, err error) {
	if err := lesson.check(); err != nil {
		return nil, err
	}
	if lesson.From != "" {
		if learned, err = ReadDistance(lesson.From, backend); err != nil {
			return nil, err
		}
	}
	var gathered gathering
	if learned != nil {
		if err := gathered.admit(learned.Spec); err != nil {
			return nil, err
		}
	}
	for i, source := range lesson.Sources {
		if isFolder(source) {
			err = gathered.read(source)
		} else {
			err = gathered.record(ctx, source, lesson.Overrides, cmp.Or(lesson.Steps, DefaultDistanceSteps), lesson.Seed+int64(i)<<32)
		}
		if err != nil {
			return nil, err
		}
	}
	if learned == nil {
		if learned, err = lesson.untrained(gathered.Transitions, backend); err != nil {
			return nil, InputError{err}
		}
	} else if learned.HoldOut.Meets(gathered.Transitions) {
		// A lab has one room, and it must be learned even if the first training kept it out.
		learned.HoldOut = distance.HoldOut{}
	}
	if err = learned.Train(ctx, gathered.Transitions, lesson.Training); errors.Is(err, distance.ErrNothingToLearn) {
		return nil, Inputf("%w, as --hold-out keeps out all %d", err, gathered.Len())
	}
	return learned, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *DistanceLesson) check() error {
	records := slices.ContainsFunc(l.Sources, func(source string) bool { return !isFolder(source) })
	switch {
	case len(l.Sources) == 0:
		return Inputf("name at least one run folder or config to learn from")
	case !records && (l.Steps > 0 || len(l.Overrides) > 0):
		return Inputf("--steps and --set apply to recording on a config, and only run folders were given")
	case l.From != "" && (l.Method != "" || l.Discount != 0 || len(l.HoldOut) > 0):
		return Inputf("--method, --discount and --hold-out belong to a distance's first training, so they do not go with --from")
	case l.Method != "" && l.Method != distance.Futures && l.Method != distance.Pairs:
		return Inputf("--method %q: %s", l.Method, setting.Suggest(l.Method, []string{distance.Futures, distance.Pairs}))
	}
	return nil
}

func (l *DistanceLesson) untrained(t *distance.Transitions, backend nn.Backend) (*distance.Learned, error) {
	holdOut, fields := distance.HoldOut{Seed: l.Seed}, t.Spec().Observation
	for _, name := range l.HoldOut {
		field := env.FieldIndex(fields, name)
		if field < 0 {
			return nil, fmt.Errorf("--hold-out: %q is no observation field; %s", name, setting.Suggest(name, env.FieldNames(fields)))
		}
		holdOut.Fields = append(holdOut.Fields, field)
	}
	return distance.New(t, cmp.Or(l.Method, distance.Futures), cmp.Or(l.Discount, distance.DefaultDiscount), holdOut, backend, l.Seed)
}
