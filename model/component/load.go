package component

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Load reads a model's file or, if there is none of that name, a model that Gauntlet ships.
// Each change is a key.path=value.
func Load(name string, changes ...string) (*Model, error) {
	document, err := config.Load(name)
	if _, missing := os.Stat(name); errors.Is(missing, fs.ErrNotExist) {
		document, err = shipped(name)
	}
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if err := document.Set(change); err != nil {
			return nil, err
		}
	}
	return read(document)
}

func shipped(name string) (*config.Document, error) {
	var names []string
	for _, model := range configs.ComponentModels() {
		if names = append(names, model.Name); model.Name == name {
			return config.Parse("model "+name, ".", model.Text)
		}
	}
	return nil, setting.Errorf(name, "is neither a file nor a model that Gauntlet ships; %s", setting.Suggest(name, names))
}

func read(document *config.Document) (*Model, error) {
	var definition Definition
	if err := document.Decode(&definition, nil); err != nil {
		return nil, err
	}
	m, err := New(definition)
	if err != nil {
		return nil, document.Locate(err)
	}
	m.locate = document.Locate
	return m, nil
}
