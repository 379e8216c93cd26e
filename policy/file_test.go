package policy

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

func TestTensorsMayNotShareTheirBytes(t *testing.T) {
	header := tensorHeader{Type: floatType, Offsets: [2]int{0, floatSize}}
	file := sure(encodeSafetensors(nil, map[string]any{"a": header, "b": header}, make([]byte, floatSize)))
	if _, _, err := decodeSafetensors(file); err == nil || !strings.Contains(err.Error(), "overlaps") {
		t.Errorf("got %v", err)
	}
}

func TestATableOffersOnlyActionsWithinBounds(t *testing.T) {
	table := NewTable(exportSpec(env.Actions{Box: []env.Field{{Name: "push", Max: 1}}}), 7, []float64{0.5, 2})
	if _, err := Unmarshal(sure(Marshal(table)), nil); err == nil || !strings.Contains(err.Error(), "bounds") {
		t.Errorf("got %v", err)
	}
}

// FuzzMetadata edits what the checksum does not cover. It wants an error, or a policy that acts legally and can be exported.
func FuzzMetadata(f *testing.F) {
	all, backend := everyPolicy(), sure(cpu.New(cpu.Options{Threads: 1}))
	var files [][]byte
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.HasSuffix(name, "/finite") || strings.HasSuffix(name, "/real") {
			file := sure(Marshal(all[name]))
			metadata, _, _ := decodeSafetensors(file)
			f.Add(uint8(len(files)), metadata["spec"], metadata["policy"])
			files = append(files, file)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, spec, described string) {
		metadata, tensors, _ := decodeSafetensors(files[int(which)%len(files)])
		metadata["spec"], metadata["policy"] = spec, described
		headers, data := pack(tensors)
		p, err := Unmarshal(sure(encodeSafetensors(metadata, headers, data)), backend)
		if err != nil {
			return
		}
		state, action := &exportStates(p.Spec(), 1)[0], env.NewActions(p.Spec(), 1)[0]
		if p.Act(state, env.NewRandom(1, "test").Rand, &action); !p.Spec().Actions.Has(action) || !state.Allows(action) {
			t.Errorf("took %v", action)
		}
		sure(NewExport(p, backend).ONNX("test"))
	})
}
