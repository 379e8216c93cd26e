package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Call is what a scenario model tells its system to do.
type Call struct {
	Name    string         `json:"name"`
	Args    []any          `json:"args,omitempty"`
	Context map[string]any `json:"context"`
}

// Offer is the reply to hello from a system that answers a model's calls.
type Offer struct {
	Version string
	Calls   []string
}

// Answer is that system's reply to reset and to call.
type Answer struct {
	Values   map[string]any `json:"values"`
	Events   []string       `json:"events"`
	Rejected bool           `json:"rejected"`
}

// DecodeOffer reads which calls a system answers.
func DecodeOffer(line []byte, id int64) (Offer, error) {
	var hello struct {
		envelope
		Protocol json.RawMessage `json:"protocol"`
		Version  json.RawMessage `json:"version"`
		Calls    []string        `json:"calls"`
	}
	switch err := decodeReply(line, id, &hello); {
	case err != nil:
		return Offer{}, err
	case !isNumber(hello.Protocol, Version):
		return Offer{}, fmt.Errorf(`%s lacks "protocol":%d`, Quote(string(line)), Version)
	case hello.Calls == nil:
		return Offer{}, errors.New(`it lacks "calls", the names of the model's calls that it answers`)
	}
	return Offer{Version: Printable(asText(hello.Version)), Calls: hello.Calls}, nil
}

// DecodeAnswer reads the reply to reset or to call. One of the variables outside "values" is
// refused: ignoring it would leave a stale value for the oracle to blame on the system.
func DecodeAnswer(line []byte, id int64, variables []string) (Answer, error) {
	var reply struct {
		envelope
		Answer
	}
	if err := decodeReply(line, id, &reply); err != nil || reply.Values != nil {
		return reply.Answer, err
	}
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(QuoteNonFinite(line), &keys) // It has just been decoded.
	for _, name := range variables {
		if _, stray := keys[name]; stray && name != "id" && name != "events" && name != "rejected" {
			return Answer{}, fmt.Errorf(`%q belongs inside "values", as in {"values":{%q:...}}`, name, name)
		}
	}
	return reply.Answer, nil
}
