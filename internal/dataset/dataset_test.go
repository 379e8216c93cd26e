package dataset

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/train"
)

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	dir := t.TempDir()
	w, err := NewWriter(dir, &env.Spec{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{w.Prepare(), w.Metrics(train.Metrics{}), w.Flush()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	whole, err := os.ReadFile(w.metrics.part(0))
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	count := func(part *Part) error { rows += part.Rows; return nil }
	if err := scanFile(whole, count); err != nil || rows != 1 {
		t.Fatalf("the whole part gives %d rows and %v", rows, err)
	}
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x7f
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			if err := scanFile(damaged, count); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Fatalf("damage at byte %d gives %v", at, err)
			}
		}
	}
}
