package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

// refusal is a request that was not carried out and that leaves the game as it was.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// request is any request. One that lists lanes has seeds, starts and actions in the plural.
type request struct {
	Op       string
	ID       json.RawMessage
	Protocol *float64
	Signals  *bool
	Snapshot json.RawMessage
	env.Configuration

	Lane   *int
	Seed   *float64
	Start  map[string]float64
	Action json.RawMessage

	Lanes   []int
	Seeds   []*float64
	Starts  []map[string]float64
	Actions []json.RawMessage

	// several is set if the lanes were listed. If not, read lists the one.
	several bool
}

func (r *request) read(line []byte) error {
	*r = request{ID: r.ID[:0], Action: r.Action[:0], Lanes: r.Lanes[:0], Actions: r.Actions[:0]}
	// The decoder leaves an earlier number where it finds a null.
	clear(r.Lanes[:cap(r.Lanes)])
	if err := protocol.DecodeRequest(line, r); err != nil {
		return refusal{err}
	}
	switch r.several = len(r.Lanes) > 0; {
	case r.several && (r.Lane != nil || r.Seed != nil || r.Start != nil || len(r.Action) > 0):
		return refuse(`with "lanes", give "seeds", "starts" and "actions" as lists`)
	case r.several && (r.Seeds != nil && len(r.Seeds) != len(r.Lanes) || r.Starts != nil && len(r.Starts) != len(r.Lanes)):
		return refuse(`"seeds" and "starts" need an entry for each of the %d lanes`, len(r.Lanes))
	case r.several:
		return nil
	case r.Seeds != nil || r.Starts != nil || len(r.Actions) > 0:
		return refuse(`"seeds", "starts" and "actions" need a list of "lanes"`)
	}
	if r.Lanes = append(r.Lanes, 0); r.Lane != nil {
		r.Lanes[0] = *r.Lane
	}
	return nil
}

func (s *Server) checkLanes() error {
	clear(s.listed)
	for _, lane := range s.request.Lanes {
		if lane < 0 || lane >= len(s.listed) {
			return refuse("there is no lane %d; system.lanes is %d, and they count from 0", lane, len(s.listed))
		} else if s.listed[lane] {
			return refuse("lane %d is listed twice", lane)
		}
		s.listed[lane] = true
	}
	return nil
}

// readAction makes text the next action of a lane.
func (s *Server) readAction(lane int, text json.RawMessage) error {
	actions, action := &s.spec.Actions, &s.Actions[lane]
	if !s.Lanes[lane].Playing {
		return errors.New("no episode is running; reset first")
	}
	if !actions.Finite() {
		// A null would otherwise stand for the number before.
		for i := range action.Vector[:cap(action.Vector)] {
			action.Vector[:cap(action.Vector)][i] = math.NaN()
		}
		if json.Unmarshal(text, &action.Vector) != nil || !actions.Has(*action) {
			return fmt.Errorf("the action %s is not a list of %d numbers within the bounds of the box", protocol.Quote(string(text)), len(actions.Box))
		}
		return nil
	}
	index, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !isIndex(index, float64(len(actions.Names))) {
		return fmt.Errorf("the action %s is not a whole number from 0 to %d", protocol.Quote(string(text)), len(actions.Names)-1)
	}
	if action.Index = int(index); !s.States[lane].Allows(*action) {
		return fmt.Errorf("the mask does not allow action %d, %q", action.Index, actions.Names[action.Index])
	}
	return nil
}

func isIndex(number, limit float64) bool {
	return number == math.Trunc(number) && 0 <= number && number < limit
}
