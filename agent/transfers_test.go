package agent_test

import (
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// distant is a back end without a cache, as a GPU is, that counts its transfers.
type distant struct {
	nn.Backend
	uploads, downloads int64
}

func (d *distant) Upload(dst nn.Matrix, src []float32) {
	d.uploads++
	d.Backend.Upload(dst, src)
}

func (d *distant) Download(dst []float32, src nn.Matrix) {
	d.downloads++
	d.Backend.Download(dst, src)
}

func TestTransfersAreBatchedAndChangeNothing(t *testing.T) {
	const lanes, warm, rounds = 8, 20, 60
	testers := map[string]builder{"dqn": learners["dqn"], "dfp": learners["dfp"], "ppo": learners["ppo"]}
	testers["dfp-features"] = dfp(func(c *agent.DFPConfig) { c.Head = "features" })
	testers["dqn-features"] = dqn(func(c *agent.DQNConfig) { c.Head = "features" })
	forEachTesterAndGame(t, testers, func(t *testing.T, open opener, build builder) {
		start := func(backend nn.Backend) (play func(rounds int), tester agent.Agent) {
			game := must(open(lanes))
			tester = must(build(agent.Setup{Spec: game.Spec(), Lanes: lanes, Seed: 1, Backend: backend}))
			loop := train.NewLoop(game, tester, train.Options{Seed: 1})
			return func(rounds int) {
				for range rounds {
					if err := loop.Round(t.Context()); err != nil {
						t.Fatal(err)
					}
				}
			}, tester
		}
		local := must(cpu.New(cpu.Options{Threads: 1}))
		playAlone, alone := start(local)
		playAlone(warm + rounds)

		device := &distant{Backend: local}
		play, tester := start(device)
		play(warm)
		device.uploads, device.downloads = 0, 0
		before := tester.Progress().Updates
		play(rounds)

		updates, acting := tester.Progress().Updates-before, int64(rounds)
		uploads, downloads := updates+acting, updates+acting
		if _, isPPO := tester.(*agent.PPO); isPPO {
			// Its gradient is worked out on the host, and each rollout is appraised.
			uploads, downloads = uploads+2*updates, downloads+updates
		} else if !tester.Policy().Spec().Actions.Finite() {
			uploads, downloads = updates+2*lanes*acting, updates+lanes*acting
		}
		if updates == 0 || device.uploads > uploads || device.downloads > downloads {
			t.Errorf("%d updates in %d rounds took %d uploads and %d downloads", updates, rounds, device.uploads, device.downloads)
		}
		if policy.Digest(tester.Policy()) != policy.Digest(alone.Policy()) {
			t.Error("acting for all lanes at once changed the weights")
		}
	})
}
