package component

import (
	"fmt"
	"testing"
)

func enumerate(t testing.TB, name string, changes ...string) (*Model, []Configuration) {
	t.Helper()
	m, err := Load(name, changes...)
	if err != nil {
		t.Fatal(err)
	}
	all, err := m.Enumerate(t.Context(), 1, DefaultLimit)
	if err != nil {
		t.Fatal(err)
	}
	return m, all.Configurations
}

func TestThePapersFiveSetups(t *testing.T) {
	for i, want := range []int{62, 26, 39, 30, 44} {
		if _, all := enumerate(t, fmt.Sprint("platoon-setup-", i+1)); len(all) != want {
			t.Errorf("setup %d has %d configurations, not %d", i+1, len(all), want)
		}
	}
}

func BenchmarkFiveSetups(b *testing.B) {
	for b.Loop() {
		for i := range 5 {
			enumerate(b, fmt.Sprint("platoon-setup-", i+1))
		}
	}
}
