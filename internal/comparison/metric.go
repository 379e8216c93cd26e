package comparison

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	higher = "higher"
	lower  = "lower"

	// These keys of a summary are null until something fails.
	firstStep    = "first_failure_step"
	firstEpisode = "first_failure_episode"
)

func lastKey(metric string) string { return metric[strings.LastIndex(metric, ".")+1:] }

func (o *Options) direction() string {
	switch key := lastKey(o.Metric); {
	case o.Better != "auto":
		return o.Better
	case key == firstStep || key == firstEpisode || key == "seconds":
		return lower
	}
	return higher
}

// CheckMetrics refuses paths that cannot lead to a number in the JSON of a summary type.
func (o *Options) CheckMetrics(summary reflect.Type) error {
	for i, metric := range o.Also {
		if problem := pathProblem(summary, metric); problem != "" {
			return setting.Errorf(setting.Path("also", i), "%s", problem)
		}
	}
	if problem := pathProblem(summary, o.Metric); problem != "" {
		return setting.Errorf("metric", "%s", problem)
	}
	return nil
}

func pathProblem(t reflect.Type, metric string) string {
	for key := range strings.SplitSeq(metric, ".") {
		switch t.Kind() {
		case reflect.Struct:
			keys := jsonKeys(t)
			if t = keys[key]; t == nil {
				return fmt.Sprintf("a run's summary has no %q; %s", key, setting.Suggest(key, slices.Sorted(maps.Keys(keys))))
			}
		case reflect.Slice, reflect.Array:
			if _, err := strconv.ParseUint(key, 10, 31); err != nil {
				return fmt.Sprintf("%q needs a position in a list, from 0, in place of %q", metric, key)
			}
			t = t.Elem()
		case reflect.Map:
			t = t.Elem()
		default:
			return fmt.Sprintf("a run's summary has no %q", metric)
		}
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	if zero := reflect.Zero(t); !zero.CanInt() && !zero.CanUint() && !zero.CanFloat() {
		return fmt.Sprintf("%q is not a number in a run's summary", metric)
	}
	return ""
}

func jsonKeys(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name := setting.JSONKey(field); name != "" && name != "-" {
			keys[name] = field.Type
		}
	}
	return keys
}

// outcome is a run's summary.json.
type outcome struct {
	Run
	file   string
	values map[string]any
}

func readOutcome(dir string, task Task) (*outcome, error) {
	o := &outcome{file: filepath.Join(dir, task.Dir, "summary.json")}
	text, err := os.ReadFile(o.file)
	if err != nil {
		return nil, err
	}
	for _, target := range []any{&o.Run, &o.values} {
		if err := json.Unmarshal(text, target); err != nil {
			return nil, fmt.Errorf("%s: %w", o.file, err)
		}
	}
	o.Dir = task.Dir
	return o, nil
}

// Diverged is the status of a run whose tester broke down. It counts with what it had
// found, since leaving it out would flatter that tester.
const Diverged = "diverged"

func (o *outcome) isFinal() bool {
	return slices.Contains([]string{"finished", "first_failure", Diverged}, o.Status)
}

// IsDone reports whether the task's run has nothing left to do.
func (t Task) IsDone(dir string) bool {
	o, err := readOutcome(dir, t)
	return err == nil && o.isFinal()
}

// MetricError says that a run lacks a metric.
type MetricError struct{ File, Metric string }

func (e *MetricError) Error() string {
	return fmt.Sprintf("%s has no number at %q", e.File, e.Metric)
}

// measure counts a failure that never came as if it came just after the budget's end,
// so that a run does not gain by stopping early.
func (o *outcome) measure(metric string, budget int64) (float64, error) {
	value, found := any(o.values), true
	for key := range strings.SplitSeq(metric, ".") {
		section, _ := value.(map[string]any)
		list, _ := value.([]any)
		if position, err := strconv.Atoi(key); err == nil && position >= 0 && position < len(list) {
			value = list[position]
		} else if value, found = section[key]; !found {
			break
		}
	}
	if number, ok := value.(float64); ok {
		return number, nil
	}
	switch episodes, _ := o.values["episodes"].(float64); {
	case found && lastKey(metric) == firstStep:
		return float64(budget + 1), nil
	case found && lastKey(metric) == firstEpisode:
		return episodes + 1, nil
	}
	return 0, &MetricError{o.file, metric}
}

// CheckRun returns a [MetricError] if a finished run lacks one of the metrics. Whether a
// list is long enough shows only then, and is better known after one run than after all.
func (p *Plan) CheckRun(dir string, task Task) error {
	o, err := readOutcome(dir, task)
	for _, metric := range append([]string{p.Metric}, p.Also...) {
		if err == nil {
			_, err = o.measure(metric, 0)
		}
	}
	return err
}
