package component

import (
	"os"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/config"
)

// Load reads a model's file or, if there is none of that name, a model that Gauntlet ships.
// Each change is a key.path=value.
func Load(name string, changes ...string) (*Model, error) {
	document, err := config.Load(name)
	if info, missing := os.Stat(name); missing != nil || info.IsDir() {
		for _, shipped := range configs.ComponentModels() {
			if shipped.Name == name {
				document, err = config.Parse("model "+name, ".", shipped.Text)
			}
		}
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

// Parse reads a model from YAML, which messages call name.
func Parse(name string, text []byte) (*Model, error) {
	document, err := config.Parse(name, ".", text)
	if err != nil {
		return nil, err
	}
	return read(document)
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
