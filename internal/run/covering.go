package run

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/model/covering"
)

// Covering builds the covering array of a parameter file, and writes it to out if that is set.
func Covering(ctx context.Context, path string, options covering.Options, out string) (*covering.Array, error) {
	format := strings.ToLower(filepath.Ext(out))
	if out != "" && format != ".csv" && format != ".json" {
		return nil, Inputf("%s: a covering array is written as FILE.csv or FILE.json", out)
	} else if out != "" && exists(out) {
		return nil, Inputf("%s already exists; choose another --out", out)
	}
	model, err := covering.Load(path)
	if err != nil {
		return nil, InputError{err}
	}
	array, err := model.Cover(ctx, options)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, InputError{err}
	case out == "":
		return array, nil
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return nil, err
	}
	if format == ".json" {
		return array, atomicfile.Write(out, array.WriteJSON)
	}
	return array, atomicfile.Write(out, array.WriteCSV)
}
