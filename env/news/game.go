package news

import (
	"encoding/binary"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// New returns the game. A failure or an unsolvable state ends an episode.
func New(config Config, lanes int) (env.Game, error) {
	rules, err := newRules(config)
	if err != nil {
		return nil, err
	}
	game := env.Copies(rules.declared, lanes, func() env.Lane { return newLane(rules) })
	return env.WithHorizon(game, config.Horizon), nil
}

// rules are what lanes share.
type rules struct {
	Config
	declared *env.Spec
	chain    corridor.Profile
	moves    []move
	weights  []float64
	similar  []set
	capacity int
	start    service
}

func newRules(config Config) (*rules, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	r := &rules{Config: config, chain: config.profile(), moves: config.moves(), similar: config.similarServers()}
	r.declared = config.spec(r.moves)
	r.capacity, _ = config.whole()
	r.weights = r.declared.Actions.Probabilities
	r.start = service{Level: int32(len(config.Demand) / 2), Pool: pool{Multimedia: only(len(config.Servers)) - 1}}
	healthy := model{config: &config, service: &r.start}
	for level, demand := range config.Demand {
		if !healthy.goalAt(level).solvable {
			return nil, setting.Errorf(setting.Path("demand", level), "even without faults, no servers within the budget of %d can answer %d requests", config.Budget, demand)
		}
	}
	planner := newPlanner(&config)
	first, _ := planner.plan(&r.start, 0)
	r.start.Pool = first.pool
	return r, nil
}

type lane struct {
	*rules
	service service
	model   model
	proxy   proxy
	oracle  *corridor.Oracle[pool]
}

func newLane(rules *rules) *lane {
	l := &lane{rules: rules, service: rules.start}
	l.model = model{config: &rules.Config, service: &l.service}
	l.proxy = proxy{bugs: bugsNamed(rules.Bugs), service: &l.service, planner: newPlanner(&rules.Config)}
	l.oracle = corridor.New(rules.Config.Config, &l.model, corridor.Mechanism[pool]{Detector: &l.proxy, Computer: &l.proxy, Distributor: &l.proxy})
	return l
}

func (l *lane) Reset(_ env.Start, out *env.State) error {
	l.service, l.proxy.memory = l.start, memory{}
	l.model.update()
	l.report(out)
	return nil
}

func (l *lane) Step(action env.Action, out *env.State) error {
	switch m := l.moves[action.Index]; {
	case m.demand:
		l.service.Level = int32(m.level)
	case m.repair:
		l.service.Status[m.fault] &^= only(m.server)
	default:
		l.service.Status[m.fault] |= only(m.server)
	}
	before := l.service.Pool
	l.model.update()
	l.oracle.Step(out)
	l.label(before, out)
	l.report(out)
	l.proxy.endStep()
	return nil
}

func (l *lane) label(before pool, out *env.State) {
	now := l.service.Pool
	changes := [len(changeNames)]set{now.Running &^ before.Running, before.Running &^ now.Running, now.Multimedia ^ before.Multimedia}
	out.Labels = append(out.Labels, fidelityLabels+int(l.service.fidelity()))
	for server := range l.Servers {
		for change, servers := range changes {
			if servers.has(server) {
				out.Labels = append(out.Labels, serverLabels+server*len(changes)+change)
			}
		}
	}
	out.Labels = append(out.Labels, serverLabels+len(l.Servers)*len(changes)+int(l.service.Level))
	switch growth := now.Running.size() - before.Running.size(); {
	case now == before:
		out.SystemAction = keep
	case growth > 0:
		out.SystemAction = grow
	case growth < 0:
		out.SystemAction = shrink
	default:
		out.SystemAction = rearrange
	}
}

func (l *lane) report(out *env.State) {
	now, status, demand := l.service.Pool, &l.service.Status, float64(l.Demand[l.service.Level])
	out.Observation[0] = demand
	for server := range l.Servers {
		fields := out.Observation[1+server*serverFields:]
		fields[0], fields[1] = numeric.Truth(now.Running.has(server)), numeric.Truth(now.Multimedia.has(server))
		for f, servers := range status {
			fields[2+f] = numeric.Truth(servers.has(server))
		}
	}
	capacity, cost := l.total(now, status)
	utmost, _ := l.total(pool{now.Running | ^status[stuckOff], now.Multimedia & status[stuckMode]}, status)
	copy(out.Measurements, []float64{
		float64(capacity) / parts, float64(cost), float64(now.Running.size()), float64(l.service.fidelity()), float64(utmost)/parts - demand,
	})
	l.offer(out)
}

type snapshot struct {
	Service service
	Memory  memory
}

func (l *lane) Snapshot() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, snapshot{l.service, l.proxy.memory})
}

func (l *lane) Restore(data []byte) error {
	var saved snapshot
	if env.DecodeSnapshot(data, &saved) != nil || saved.Service.Level < 0 || int(saved.Service.Level) >= len(l.Demand) {
		return env.ErrBadSnapshot
	}
	l.service, l.proxy.memory = saved.Service, saved.Memory
	return nil
}
