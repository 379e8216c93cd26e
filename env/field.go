package env

import (
	"encoding/json"
	"math"
	"slices"
)

// Field is one named number. An infinite bound is no bound.
type Field struct {
	Name     string
	Min, Max float64
}

// Unbounded returns a field that may take any value.
func Unbounded(name string) Field { return Field{Name: name, Min: math.Inf(-1), Max: math.Inf(1)} }

// Bounded reports whether the field has both bounds.
func (f Field) Bounded() bool { return usable(f.Min) && usable(f.Max) }

type fieldJSON struct {
	Name string   `json:"name"`
	Min  *float64 `json:"min,omitempty"`
	Max  *float64 `json:"max,omitempty"`
}

// MarshalJSON leaves out infinite bounds, which JSON cannot hold.
func (f Field) MarshalJSON() ([]byte, error) {
	out := fieldJSON{Name: f.Name}
	if !math.IsInf(f.Min, 0) {
		out.Min = &f.Min
	}
	if !math.IsInf(f.Max, 0) {
		out.Max = &f.Max
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads an absent or null bound as no bound.
func (f *Field) UnmarshalJSON(data []byte) error {
	*f = Unbounded("")
	in := fieldJSON{Min: &f.Min, Max: &f.Max}
	err := json.Unmarshal(data, &in)
	f.Name = in.Name
	return err
}

// FieldIndex returns the position of the named field, or -1.
func FieldIndex(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}

// FieldNames lists the names of fields.
func FieldNames(fields []Field) []string {
	return names(fields, func(f Field) string { return f.Name })
}
