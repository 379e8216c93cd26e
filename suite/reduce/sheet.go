package reduce

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/sheet"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// The columns of a kill matrix's file. It has a row for each test and a column for each mutant,
// or else a row for each test and mutant.
const (
	caseColumn   = "case"
	testColumn   = "test"
	stepsColumn  = "steps"
	mutantColumn = "mutant"
	killedColumn = "killed"
)

// MaxSteps bounds the steps of a pool.
const MaxSteps = 20_000_000

var verdicts = map[string]float64{
	"true": 1, "yes": 1, "x": 1, "killed": 1, "false": 0, "no": 0, "": 0, "-": 0, "survived": 0,
}

// isAside tells the columns that hold remarks, or a data frame's nameless index.
func isAside(heading string) bool {
	return slices.Contains([]string{"", "remark", "remarks", "note", "notes", "comment", "comments", "description"}, strings.ToLower(heading))
}

// entry is a cell of the matrix that holds a kill.
type entry struct {
	test, mutant int32
	kill         mutation.Kill
}

// matrixReader gathers a sheet's kills.
type matrixReader struct {
	*sheet.Sheet
	nameAt         int
	byStep         bool
	tests, mutants names
	steps          []int
	kills          []entry
}

// names numbers texts in the order in which they come.
type names struct {
	list   []string
	number map[string]int
}

func (n *names) add(name string) (number int, fresh bool) {
	// An apostrophe keeps a spreadsheet from taking a name for a formula.
	if text, marked := strings.CutPrefix(name, "'"); marked && strings.IndexAny(text, "=+-@") == 0 {
		name = text
	}
	if number, ok := n.number[name]; ok {
		return number, false
	}
	n.number[name], n.list = len(n.list), append(n.list, name)
	return len(n.list) - 1, true
}

// ParseMatrix reads a kill matrix. Its numbers are the steps of the kills if byStep is set.
// Otherwise they are severities, and a test kills at its last step.
func ParseMatrix(data []byte, parse func([]byte, ...string) (*sheet.Sheet, error), byStep bool) (*mutation.Matrix, error) {
	heading := caseColumn
	s, err := parse(data, heading)
	if err != nil {
		other, otherErr := parse(data, testColumn)
		if otherErr != nil && otherErr.Error() != err.Error() {
			otherErr = fmt.Errorf("with the names under %q, %w; under %q, %w", caseColumn, err, testColumn, otherErr)
		}
		s, heading, err = other, testColumn, otherErr
	}
	if err == nil && byStep {
		err = s.Need(stepsColumn)
	}
	if err != nil {
		return nil, err
	}
	r := &matrixReader{Sheet: s, nameAt: s.Column(heading), byStep: byStep, tests: names{number: map[string]int{}}, mutants: names{number: map[string]int{}}}
	read := r.readWide
	if s.Column(mutantColumn) >= 0 {
		read = r.readLong
	}
	lengths, err := r.lengths()
	if err == nil {
		err = read(lengths)
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.kills) == 0:
		return nil, errors.New("no test kills a mutant")
	case len(r.steps)*len(r.mutants.list) > mutation.MaxEntries:
		return nil, fmt.Errorf("it has %d tests and %d mutants: %w", len(r.steps), len(r.mutants.list), mutation.ErrTooLarge)
	}
	m, columns := r.arrange()
	for _, kill := range r.kills {
		m.Row(int(kill.test))[columns[kill.mutant]] = kill.kill
	}
	if countSteps(m.All()) > MaxSteps {
		return nil, fmt.Errorf("its tests have more than the limit of %d million steps in all; use a coarser unit", MaxSteps/1_000_000)
	}
	return m, nil
}

// lengths has each row's steps, or 1 if there is no such column.
func (r *matrixReader) lengths() ([]int, error) {
	lengths := slices.Repeat([]int{1}, len(r.Rows))
	if r.Column(stepsColumn) < 0 {
		return lengths, r.refuseMisnamedSteps()
	}
	if err := r.Need(stepsColumn); err != nil {
		return nil, err
	}
	numbers, err := r.Numbers(stepsColumn)
	if err != nil {
		return nil, err
	}
	for row, steps := range numbers[0] {
		if steps != math.Trunc(steps) || steps < 1 || steps > MaxSteps {
			return nil, r.Errorf(row, "steps is %q; it needs a whole number from 1 to %d", r.Rows[row][r.Column(stepsColumn)], MaxSteps)
		}
		lengths[row] = int(steps)
	}
	return lengths, nil
}

var costHeading = regexp.MustCompile(`(?i)step|^(cost|length|duration|time|seconds)s?(\W|_|$)`)

// refuseMisnamedSteps catches the tests' costs under another heading. They would pass for a mutant
// that every test kills, and each test would cost 1.
func (r *matrixReader) refuseMisnamedSteps() error {
	for column, name := range r.Header {
		if column == r.nameAt || !costHeading.MatchString(name) && setting.Nearest(stepsColumn, []string{name}) == "" {
			continue
		}
		blanks, costs := 0, 0
		for _, cells := range r.Rows {
			if number, err := parseNumber(cells[column]); cells[column] == "" {
				blanks++
			} else if err == nil && number >= 1 && number == math.Trunc(number) {
				costs++
			}
		}
		if costs > blanks && costs+blanks == len(r.Rows) {
			return fmt.Errorf("the column %q looks like the tests' costs; rename it %q, or else add a column of that name, with 1 for each test", name, stepsColumn)
		}
	}
	return nil
}

func parseNumber(cell string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
}

func (r *matrixReader) readWide(lengths []int) error {
	r.steps = lengths
	var columns []int
	test, steps := r.nameAt, r.Column(stepsColumn)
	for column, name := range r.Header {
		if column == test || column == steps || isAside(name) && (name != "" || column < test) {
			continue
		}
		if _, fresh := r.mutants.add(name); name == "" {
			return fmt.Errorf("column %d has no name", column+1)
		} else if !fresh {
			return fmt.Errorf("two columns are named %q", name)
		}
		columns = append(columns, column)
	}
	for row, cells := range r.Rows {
		if _, fresh := r.tests.add(cells[test]); cells[test] == "" {
			return r.Errorf(row, "the test has no name")
		} else if strings.EqualFold(cells[test], "total") {
			return r.Errorf(row, "a row of totals would pass for a test; delete it")
		} else if !fresh {
			return r.Errorf(row, "the test %q has a row already", cells[test])
		}
		for mutant, column := range columns {
			if err := r.note(row, column, row, mutant); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *matrixReader) readLong(lengths []int) error {
	testAt, mutantAt, killedAt := r.nameAt, r.Column(mutantColumn), r.Column(killedColumn)
	for column, name := range r.Header {
		// A verdict under another name would make every row a kill.
		if !isAside(name) && killedAt < 0 && !slices.Contains([]int{testAt, mutantAt, r.Column(stepsColumn)}, column) {
			return fmt.Errorf("it has a column %q and none named %q; rename it if it says whether the mutant was killed, or else delete it", name, killedColumn)
		}
	}
	for row, cells := range r.Rows {
		if cells[testAt] == "" || cells[mutantAt] == "" {
			return r.Errorf(row, "it needs a test and a mutant")
		}
		test, fresh := r.tests.add(cells[testAt])
		if fresh {
			r.steps = append(r.steps, lengths[row])
		} else if r.steps[test] != lengths[row] {
			return r.Errorf(row, "the test %q has %d steps here and %d above", cells[testAt], lengths[row], r.steps[test])
		}
		mutant, _ := r.mutants.add(cells[mutantAt])
		if killedAt < 0 {
			r.kills = append(r.kills, entry{int32(test), int32(mutant), mutation.NewKill(lengths[row], mutation.Agreed)})
		} else if err := r.note(row, killedAt, test, mutant); err != nil {
			return err
		}
	}
	return nil
}

func (r *matrixReader) note(row, column, test, mutant int) error {
	cell := r.Rows[row][column]
	if cell == "0" {
		return nil
	}
	number, isWord := verdicts[strings.ToLower(cell)]
	var err error
	if !isWord {
		number, err = parseNumber(cell)
	}
	kill, whole := mutation.NewKill(r.steps[test], int(number)), err == nil && number == math.Trunc(number) && number >= 0
	switch {
	case whole && number == 0:
		return nil
	case r.byStep && (isWord || !whole || number > float64(r.steps[test])):
		return r.Errorf(row, "%s is %q; it needs the step of the kill, from 1 to %d, or 0", r.Header[column], cell, r.steps[test])
	case r.byStep:
		kill = mutation.NewKill(int(number), mutation.Agreed)
	case !whole || number > mutation.Needless:
		return r.Errorf(row, "%s is %q; a kill is 1, 2, 3, true, yes, x or killed, and none is 0, false, no, survived or blank", r.Header[column], cell)
	}
	r.kills = append(r.kills, entry{int32(test), int32(mutant), kill})
	return nil
}

// arrange makes the empty matrix, in which "a + b" is a pair if a and b are single mutants. It
// also returns each mutant's column.
func (r *matrixReader) arrange() (*mutation.Matrix, []int) {
	m := &mutation.Matrix{Sequences: r.tests.list, Steps: r.steps, Kills: make([]mutation.Kill, len(r.steps)*len(r.mutants.list))}
	var pairs []string
	for _, name := range r.mutants.list {
		a, b, _ := strings.Cut(name, " + ")
		_, hasA := r.mutants.number[a]
		if _, hasB := r.mutants.number[b]; hasA && hasB && !strings.Contains(b, " + ") {
			pairs = append(pairs, name)
		} else {
			m.Mutants = append(m.Mutants, name)
		}
	}
	m.FirstOrder, m.Mutants = len(m.Mutants), append(m.Mutants, pairs...)
	positions, columns := env.Positions(m.Mutants), make([]int, len(m.Mutants))
	for _, name := range pairs {
		a, b, _ := strings.Cut(name, " + ")
		m.Pairs = append(m.Pairs, [2]int{positions[a], positions[b]})
	}
	for mutant, name := range r.mutants.list {
		columns[mutant] = positions[name]
	}
	return m, columns
}
