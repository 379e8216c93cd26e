package news

// fault is something that can happen to one server.
type fault int

const (
	outage fault = iota
	refusal
	slowness
	stuckMode
	stuckOff
	stuckOn
	faultKinds
)

var faultNames = [faultKinds]string{"outage", "refusal", "slow", "stuck_mode", "stuck_off", "stuck_on"}

func (f fault) transient() bool { return f != refusal }

// status holds the servers that have each fault.
type status [faultKinds]set

func (s *status) failed() set { return s[outage] | s[refusal] }

// pool is a configuration. An idle server keeps its mode.
type pool struct{ Running, Multimedia set }

// service is the state of the servers and their clients.
type service struct {
	Level  int32
	Status status
	Pool   pool
}

// parts is the fraction of a request that capacity is counted in, as it can be halved twice.
const parts = 4

// answers is how many parts of requests a running server can answer.
func (c *Config) answers(server int, status *status, multimedia bool) int {
	if status.failed().has(server) {
		return 0
	}
	capacity := parts * c.Servers[server].Capacity
	if multimedia {
		capacity /= 2
	}
	if status[slowness].has(server) {
		capacity /= 2
	}
	return capacity
}

// total sums the capacity, in parts, and the cost of a pool's running servers.
func (c *Config) total(p pool, status *status) (capacity, cost int) {
	for i, server := range c.Servers {
		if p.Running.has(i) {
			capacity += c.answers(i, status, p.Multimedia.has(i))
			cost += server.Cost
		}
	}
	return capacity, cost
}

// whole is the total of all servers, healthy and serving text.
func (c *Config) whole() (capacity, cost int) { return c.total(pool{Running: ^set(0)}, &status{}) }

// toggle asks a server to start or to stop, which a stuck one ignores.
func (s *service) toggle(server int) {
	stuck := s.Status[stuckOff]
	if s.Pool.Running.has(server) {
		stuck = s.Status[stuckOn]
	}
	s.Pool.Running ^= only(server) &^ stuck
}

// switchModes asks servers to change their modes, which stuck ones ignore.
func (s *service) switchModes(servers set) { s.Pool.Multimedia ^= servers &^ s.Status[stuckMode] }

// fidelity is what clients get.
type fidelity int

const (
	low fidelity = iota
	medium
	high
)

var fidelityNames = []string{"text", "mixed", "multimedia"}

func (s *service) fidelity() fidelity {
	switch serving := s.Pool.Running &^ s.Status.failed(); serving & s.Pool.Multimedia {
	case 0:
		return low
	case serving:
		return high
	}
	return medium
}
