package serve

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// opCounts asks for the tally so far.
const opCounts = "counts"

var ops = []string{
	protocol.OpHello, protocol.OpReset, protocol.OpStep, protocol.OpSnapshot, protocol.OpRestore,
	protocol.OpConfigure, opCounts, protocol.OpStop, protocol.OpClose,
}

// perform carries out the request, and appends the keys of its reply.
func (s *Server) perform(ctx context.Context) error {
	if err := s.checkLanes(); err != nil {
		return err
	}
	switch op := s.request.Op; op {
	case protocol.OpStep:
		return s.step(ctx)
	case protocol.OpReset:
		return s.reset(ctx)
	case protocol.OpHello:
		return s.hello()
	case protocol.OpSnapshot, protocol.OpRestore:
		return s.travel()
	case protocol.OpConfigure:
		return s.configure()
	case opCounts:
		return s.say(s.Tally())
	case protocol.OpStop:
		return nil
	default:
		return refuse("there is no op %s; %s", protocol.Quote(op), setting.Suggest(protocol.LastBytes(op, protocol.MaxQuoteBytes), ops))
	}
}

// say appends the keys of a struct.
func (s *Server) say(value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		s.reply = append(s.reply, text[1:len(text)-1]...)
	}
	return err
}

func (s *Server) hello() error {
	if asked := s.request.Protocol; asked != nil && *asked != protocol.Version {
		return refuse("this Gauntlet speaks protocol version %d, not %v", protocol.Version, *asked)
	}
	s.states.OmitSignals = s.request.Signals != nil && !*s.request.Signals
	return s.say(struct {
		Protocol int `json:"protocol"`
		*env.Spec
		Lanes int                  `json:"lanes"`
		Steps int64                `json:"steps,omitempty"`
		Among []map[string]float64 `json:"among,omitempty"`
	}{protocol.Version, s.spec, s.game.Lanes(), s.budget, s.among})
}

func (s *Server) reset(ctx context.Context) (err error) {
	for n, lane := range s.request.Lanes {
		if s.starts[lane], err = s.readStart(n); err != nil {
			return err
		}
	}
	if err := s.Reset(ctx, s.request.Lanes, s.starts); err != nil {
		return err
	}
	s.sayStates(func(to []byte, lane int) []byte { return s.states.AppendView(to, &s.States[lane]) })
	return nil
}

func (s *Server) step(ctx context.Context) error {
	r := &s.request
	if r.several && len(r.Actions) != len(r.Lanes) {
		return refuse(`"actions" needs an entry for each of the %d lanes`, len(r.Lanes))
	}
	for n, lane := range r.Lanes {
		if !r.several {
			if err := s.readAction(lane, r.Action); err != nil {
				return refusal{err}
			}
		} else if err := s.readAction(lane, r.Actions[n]); err != nil {
			return refuse("lane %d: %w", lane, err)
		}
	}
	if err := s.Step(ctx, r.Lanes); err != nil {
		return err
	}
	s.sayStates(func(to []byte, lane int) []byte {
		reward, novel := s.Outcome(lane)
		return s.states.AppendStep(to, &s.States[lane], reward, novel)
	})
	return nil
}

// sayStates appends the state of the request's lane, or a list of those of its lanes.
func (s *Server) sayStates(appendState func(to []byte, lane int) []byte) {
	appendKeys := func(to []byte, lane int) []byte {
		if state := &s.States[lane]; state.End == env.Lost {
			return append(appendError(to, state.Cause), `,"lost":true`...)
		}
		return appendState(to, lane)
	}
	if !s.request.several {
		s.reply = appendKeys(s.reply, s.request.Lanes[0])
		return
	}
	s.reply = protocol.AppendList(append(s.reply, `"states":`...), s.request.Lanes, func(to []byte, lane int) []byte {
		return append(appendKeys(append(to, '{'), lane), '}')
	})
}

func (s *Server) configure() error {
	wanted := s.request.Configuration
	for _, name := range wanted.Mutants {
		if !slices.Contains(s.spec.Mutants, name) {
			return refuse("the game has no mutant %s", protocol.Quote(name))
		}
	}
	switch changed := wanted.Learning || len(wanted.Mutants) > 0; {
	case wanted.Learning && !s.spec.Learns:
		return refuse("the system does not learn")
	case changed && s.race:
		return refuse("with --steps or --out the system stays as its config has it")
	case !s.spec.Learns && len(s.spec.Mutants) == 0:
		return nil
	}
	for _, lane := range s.request.Lanes {
		if err := s.game.Configure(lane, wanted); err != nil {
			return err
		}
	}
	return nil
}
