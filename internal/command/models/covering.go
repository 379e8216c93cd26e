package models

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/model/covering"
)

// Covering builds the covering array of a parameter file, and writes it to out if that is set.
func Covering(ctx context.Context, path string, options covering.Options, out string) (*covering.Array, error) {
	format := strings.ToLower(filepath.Ext(out))
	if out != "" && format != ".csv" && format != ".json" {
		return nil, input.Errorf("%s: a covering array is written as FILE.csv or FILE.json", out)
	} else if err := folder.RefuseExisting(out); err != nil {
		return nil, err
	}
	model, err := covering.Load(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	array, err := model.Cover(ctx, options)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, input.Blame(err)
	case out == "":
		return array, nil
	}
	if format == ".json" {
		return array, folder.WriteFile(out, array.WriteJSON)
	}
	return array, folder.WriteFile(out, array.WriteCSV)
}
