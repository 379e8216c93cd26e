package suite_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/suite"
)

func traced(i int) (suite.Entry, error) {
	return suite.Entry{Path: fmt.Sprint(i, ".json"), Case: &cases.Case{
		Actions: []cases.Action{{Index: i}}, Fields: &cases.Fields{Observation: []string{"x"}}, Labels: [][]string{{"moved"}},
		Trace: []cases.Moment{{Observation: []float64{0}}, {Observation: []float64{float64(i)}}},
	}}, nil
}

func TestOutlinesAreWrittenWhole(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	written := suite.WriteEach(first, 2, traced)
	outlines, err := suite.LoadOutlines(first)
	if err := errors.Join(written, err, suite.Write(second, outlines)); err != nil || outlines[1].Trace != nil {
		t.Fatalf("got %v, %v", outlines, err)
	}
	want, _ := suite.Load(first)
	if got, err := suite.Load(second); err != nil || !reflect.DeepEqual(got[1].Case, want[1].Case) || len(got[1].Trace) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestASuiteThatCannotBeMadeLeavesNothing(t *testing.T) {
	dir, broken := t.TempDir(), errors.New("the system broke")
	err := suite.WriteEach(dir, 3, func(i int) (suite.Entry, error) {
		if i == 2 {
			return suite.Entry{}, broken
		}
		return traced(i)
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, broken) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}
