package agent_test

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/train"
)

// The damage gets a matching checksum, so that it reaches the testers' own readers.
func FuzzCheckpoint(f *testing.F) {
	tiny := auto(func(c *agent.AutoConfig) { c.Model.Hidden, c.Model.Batch = []int{2}, 16 })
	builders := []builder{
		learners["qtable"], learners["dqn"], learners["dfp"], learners["ppo"], tiny, searches["cem"], searches["mcts cramped"], frontier,
		func(setup agent.Setup) (agent.Agent, error) {
			setup.Lanes = 1
			return agent.NewDepthFirst(agent.DefaultSearchConfig(), setup)
		},
	}
	open := func(i int) *train.Loop {
		loop, tester := newLoop(envtest.Corridor, builders[i], 210)
		if _, single := tester.(agent.Exhaustive); single {
			return train.NewLoop(must(envtest.Corridor(1)), tester, train.Options{Steps: 210})
		}
		return loop
	}
	path, sound := filepath.Join(f.TempDir(), "state"), make([][]byte, len(builders))
	for i := range builders {
		f.Add(uint8(i), uint32(4000), []byte{0xff})
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint32, damage []byte) {
		i := int(which) % len(builders)
		if sound[i] == nil {
			loop := open(i)
			must(0, loop.Run(t.Context()))
			must(0, train.WriteCheckpoint(path, loop))
			sound[i] = must(os.ReadFile(path))
		}
		file := slices.Clone(sound[i][:len(sound[i])-crc32.Size])
		copy(file[int(at)*31%len(file):], damage)
		must(0, os.WriteFile(path, binary.BigEndian.AppendUint32(file, crc32.Checksum(file, crc32.MakeTable(crc32.Castagnoli))), 0o666))
		if err := train.ReadCheckpoint(path, open(i)); err != nil && (!strings.HasPrefix(err.Error(), path) || strings.Contains(err.Error(), "\n")) {
			t.Errorf("the error is %q", err)
		}
	})
}
