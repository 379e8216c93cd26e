// Package configs embeds the presets: runnable configs whose first line says what they are.
package configs

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Driving is the preset that trains the vacuum's controller.
//
//go:embed vacuum-driving.yaml
var Driving []byte

// Preset is a config that can be named in place of a file.
type Preset struct {
	Name, Summary string
	Text          []byte
}

// Presets lists them all.
func Presets() []Preset { return list(false) }

// ComponentModels lists the files that are models for package component, and not configs.
func ComponentModels() []Preset { return list(true) }

func list(models bool) []Preset {
	var presets []Preset
	// Embedded files cannot fail to be read.
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		if strings.Contains(entry.Name(), "-setup-") != models {
			continue
		}
		text, _ := files.ReadFile(entry.Name())
		summary, _, _ := strings.Cut(string(text), "\n")
		presets = append(presets, Preset{
			Name: strings.TrimSuffix(entry.Name(), ".yaml"), Summary: strings.Trim(summary, "# \r"), Text: text,
		})
	}
	return presets
}
