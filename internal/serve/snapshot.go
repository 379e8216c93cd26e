package serve

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/train"
)

const snapshotVersion = 1

// travel takes or restores a snapshot.
func (s *Server) travel() error {
	switch lane := s.request.Lanes[0]; {
	case !s.spec.Snapshots:
		return refuse("the game has no snapshots")
	case s.request.several:
		return refuse(`%s takes one "lane"`, s.request.Op)
	case s.request.Op == protocol.OpRestore:
		return s.restore(lane)
	case s.Lanes[lane].Episode.Number == 0 && !s.spec.Learns:
		return refuse("there is nothing to take a snapshot of; reset first")
	default:
		return s.snapshot(lane)
	}
}

// seal ties a moment to this format and this game, whose lanes trust what they restore.
func (s *Server) seal(moment []byte) []byte {
	sum := sha256.New()
	fmt.Fprintln(sum, snapshotVersion, s.spec.Name, s.spec.Version, s.spec.Observation, s.spec.Measurements, s.spec.Actions.Names, s.spec.Actions.Box)
	sum.Write(moment)
	return sum.Sum(nil)
}

func (s *Server) snapshot(lane int) error {
	moment, err := s.Snapshot(lane)
	if err != nil {
		return err
	}
	text, err := json.Marshal(moment)
	if err != nil {
		return err
	}
	return s.say(map[string][]byte{"snapshot": append(s.seal(text), text...)})
}

func (s *Server) restore(lane int) error {
	var sealed []byte
	var moment train.Moment
	if json.Unmarshal(s.request.Snapshot, &sealed) != nil || len(sealed) < sha256.Size ||
		!bytes.Equal(sealed[:sha256.Size], s.seal(sealed[sha256.Size:])) || json.Unmarshal(sealed[sha256.Size:], &moment) != nil {
		return refuse("the snapshot is damaged, or was not taken from this game by this version")
	}
	if moment.State != nil && moment.Episode == nil && s.Records() {
		return refuse("the snapshot was taken without --out, so it lacks the steps that a case needs")
	}
	if err := s.Restore(lane, moment); err != nil || moment.State == nil {
		return err
	}
	s.reply = s.states.AppendView(s.reply, &s.States[lane])
	return nil
}
