// Package config reads YAML into tagged structs, and writes them back.
package config

import "errors"

// Choice is a section whose kind key picks the struct that holds its other keys.
type Choice struct {
	Kind    string
	Options any
}

// Kind is one of the things that a Choice may name.
type Kind struct {
	Name     string
	Defaults func() any
}

// Kinds lists what each Choice may name, by the section's dotted key.
type Kinds map[string][]Kind

// Error is a mistake in a config.
type Error struct {
	Source       string
	Line         int
	Key, Problem string
}

func (e *Error) Error() string { return e.Problem }

// Document is a parsed config.
type Document struct{}

func Load(path string) (*Document, error)                    { return nil, errors.ErrUnsupported }
func Parse(name, dir string, data []byte) (*Document, error) { return nil, errors.ErrUnsupported }
func (d *Document) Set(assignment string) error              { return errors.ErrUnsupported }
func (d *Document) SetFlag(flag, key, value string) error    { return errors.ErrUnsupported }
func (d *Document) Has(key string) bool                      { return false }
func (d *Document) Decode(target any, kinds Kinds) error     { return errors.ErrUnsupported }
func (d *Document) Locate(err error) error                   { return err }
func Marshal(value any) ([]byte, error)                      { return nil, errors.ErrUnsupported }
func Commented(value any) ([]byte, error)                    { return nil, errors.ErrUnsupported }
func Plain(value any) (map[string]any, error)                { return nil, errors.ErrUnsupported }
