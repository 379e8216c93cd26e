// Package replay stores experience for learners to draw on.
package replay

import (
	"encoding/gob"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/internal/bitset"
)

// Buffer keeps the latest rows of numbers, each with a mask of actions.
type Buffer struct {
	capacity, width, maskWords int
	// added counts every row ever added; the next goes to added % capacity.
	added int64
	rows  []float32
	masks []uint64
	// touched keeps the compiler from dropping the reads of Sample.
	touched float32
}

// NewBuffer returns an empty buffer for rows of width numbers and masks of maskSize.
func NewBuffer(capacity, width, maskSize int) *Buffer {
	words := bitset.Words(maskSize)
	return &Buffer{
		capacity: capacity, width: width, maskWords: words,
		rows: make([]float32, capacity*width), masks: make([]uint64, capacity*words),
	}
}

// Len is the number of rows held.
func (b *Buffer) Len() int { return int(min(b.added, int64(b.capacity))) }

// Clear drops all rows.
func (b *Buffer) Clear() { b.added = 0 }

// Add returns the index of a row to fill, which replaces the oldest if need be.
func (b *Buffer) Add() int {
	b.added++
	return int((b.added - 1) % int64(b.capacity))
}

// Row views a row.
func (b *Buffer) Row(index int) []float32 { return b.rows[index*b.width:][:b.width] }

// SetMask stores a row's mask.
func (b *Buffer) SetMask(index int, mask []bool) {
	words := bitset.Set(b.masks[index*b.maskWords:][:b.maskWords])
	clear(words)
	for action, legal := range mask {
		if legal {
			words.Add(action)
		}
	}
}

// Mask reads a row's mask into mask.
func (b *Buffer) Mask(index int, mask []bool) {
	words := bitset.Set(b.masks[index*b.maskWords:][:b.maskWords])
	for action := range mask {
		mask[action] = words.Has(action)
	}
}

// Sample fills indices uniformly.
func (b *Buffer) Sample(indices []int, random *rand.Rand) {
	for i := range indices {
		indices[i] = random.IntN(b.Len())
	}
	// Go has no prefetch. Read in a loop of their own, the rows' cache misses overlap.
	var touched float32
	for _, index := range indices {
		touched += b.rows[index*b.width] + b.rows[(index+1)*b.width-1]
	}
	b.touched = touched
}

// chunk bounds the memory that saving and loading take.
const chunk = 1 << 16

var errShape = errors.New("the saved experience has another shape")

// Save writes the rows held.
func (b *Buffer) Save(encoder *gob.Encoder) error {
	return errors.Join(
		encoder.Encode(b.added),
		saveChunks(encoder, b.rows[:b.Len()*b.width]),
		saveChunks(encoder, b.masks[:b.Len()*b.maskWords]),
	)
}

// Load reads what a buffer of the same shape saved.
func (b *Buffer) Load(decoder *gob.Decoder) error {
	if err := decoder.Decode(&b.added); err != nil {
		return err
	}
	if b.added < 0 {
		return errShape
	}
	if err := loadChunks(decoder, b.rows[:b.Len()*b.width]); err != nil {
		return err
	}
	return loadChunks(decoder, b.masks[:b.Len()*b.maskWords])
}

func saveChunks[T any](encoder *gob.Encoder, values []T) error {
	for part := range slices.Chunk(values, chunk) {
		if err := encoder.Encode(part); err != nil {
			return err
		}
	}
	return nil
}

func loadChunks[T any](decoder *gob.Decoder, values []T) error {
	var saved []T
	for part := range slices.Chunk(values, chunk) {
		if err := decoder.Decode(&saved); err != nil {
			return err
		}
		if len(saved) != len(part) {
			return errShape
		}
		copy(part, saved)
	}
	return nil
}
