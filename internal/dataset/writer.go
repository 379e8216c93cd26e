// Package dataset records a run as Arrow tables. docs/run-folder.md describes the columns.
package dataset

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/train"
)

// The schema's metadata.
const (
	versionKey, formatVersion = "gauntlet.version", "1"
	specKey                   = "gauntlet.spec"
)

// Writer is a [train.Recorder] and a [train.Part].
type Writer struct {
	spec      *env.Spec
	stepLimit int64
	// stepBytes estimates what the steps table has been given.
	stepBytes int64

	episodes *episodeTable
	steps    *stepTable
	findings *findingTable
	metrics  *metricsTable
	tables   []*table
}

// NewWriter records into folders under dir. Once the steps take about stepLimit
// bytes, it keeps those of an episode only if that was stored as a case.
func NewWriter(dir string, spec *env.Spec, stepLimit int64) (*Writer, error) {
	described, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	metadata := arrow.NewMetadata([]string{versionKey, specKey}, []string{formatVersion, string(described)})
	w := &Writer{spec: spec, stepLimit: stepLimit}
	newTable := func(name string) *table {
		t := &table{dir: filepath.Join(dir, name), metadata: metadata}
		w.tables = append(w.tables, t)
		return t
	}
	w.episodes, w.steps = newEpisodeTable(newTable("episodes")), newStepTable(newTable("steps"))
	w.findings, w.metrics = newFindingTable(newTable("findings")), newMetricsTable(newTable("metrics"))
	return w, nil
}

// Prepare makes the folders, and removes the rows written after the checkpoint that
// was loaded, since the run is about to make them again.
func (w *Writer) Prepare() error {
	return w.each(func(t *table) error { return errors.Join(os.MkdirAll(t.dir, 0o777), t.dropLater()) })
}

// Missing lists the parts that the loaded checkpoint counts on and that are gone.
func (w *Writer) Missing() (paths []string) {
	for _, t := range w.tables {
		for number := range t.parts {
			if _, err := os.Stat(t.part(number)); err != nil {
				paths = append(paths, t.part(number))
			}
		}
	}
	return paths
}

// Flush writes all rows so far.
func (w *Writer) Flush() error { return w.each((*table).flush) }

// Finish is Flush for a run that stops. A table without rows gets an empty part, so that
// readers find its columns.
func (w *Writer) Finish() error {
	return w.each(func(t *table) error {
		if t.parts == 0 {
			return t.writePart()
		}
		return t.flush()
	})
}

func (w *Writer) each(do func(*table) error) error {
	for _, t := range w.tables {
		if err := do(t); err != nil {
			return err
		}
	}
	return nil
}

// Episode implements [train.Recorder].
func (w *Writer) Episode(e *train.Episode) error {
	keepSteps := w.stepBytes < w.stepLimit || slices.ContainsFunc(e.Findings, func(f train.Finding) bool { return f.Stored })
	if keepSteps {
		size, err := w.steps.add(w.spec, e)
		if w.stepBytes += int64(size); err != nil {
			return err
		}
	}
	if err := w.findings.add(w.spec, e); err != nil {
		return err
	}
	return w.episodes.add(w.spec, e, keepSteps)
}

// Metrics implements [train.Recorder].
func (w *Writer) Metrics(m train.Metrics) error { return w.metrics.add(m) }

type position struct {
	// Parts counts the files of each table, by the name of its folder.
	Parts     map[string]int
	StepBytes int64
}

// Save writes all rows so far, and then how far they reach.
func (w *Writer) Save(encoder *gob.Encoder) error {
	if err := w.Flush(); err != nil {
		return err
	}
	at := position{Parts: map[string]int{}, StepBytes: w.stepBytes}
	for _, t := range w.tables {
		at.Parts[filepath.Base(t.dir)] = t.parts
	}
	return encoder.Encode(at)
}

// Load reads what Save wrote. It changes no file.
func (w *Writer) Load(decoder *gob.Decoder) error {
	var at position
	err := decoder.Decode(&at)
	for _, t := range w.tables {
		t.parts = at.Parts[filepath.Base(t.dir)]
	}
	w.stepBytes = at.StepBytes
	return err
}
