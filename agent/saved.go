package agent

import (
	"encoding/gob"

	"github.com/gauntlet/gauntlet/nn"
)

// saved lists the parts of an agent that a checkpoint holds, once for both directions.
// Each is a pointer to plain data or a [saver]. Gob leaves out struct fields that are
// zero, so a part's fields must start at zero or never return to it.
type saved []any

type saver interface {
	Save(*gob.Encoder) error
	Load(*gob.Decoder) error
}

func (s saved) save(encoder *gob.Encoder) (err error) {
	for i := 0; i < len(s) && err == nil; i++ {
		if part, ok := s[i].(saver); ok {
			err = part.Save(encoder)
		} else {
			err = encoder.Encode(s[i])
		}
	}
	return err
}

func (s saved) load(decoder *gob.Decoder) (err error) {
	for i := 0; i < len(s) && err == nil; i++ {
		if part, ok := s[i].(saver); ok {
			err = part.Load(decoder)
		} else {
			err = decoder.Decode(s[i])
		}
	}
	return err
}

type savedTrainer struct{ *nn.Trainer }

func (t savedTrainer) Save(encoder *gob.Encoder) error { return encoder.Encode(t.State()) }

func (t savedTrainer) Load(decoder *gob.Decoder) error {
	var state nn.TrainerState
	if err := decoder.Decode(&state); err != nil {
		return err
	}
	return t.Restore(state)
}

type savedNetwork struct{ *nn.Network }

func (n savedNetwork) Save(encoder *gob.Encoder) error { return encoder.Encode(n.Parameters()) }

func (n savedNetwork) Load(decoder *gob.Decoder) error {
	var parameters []float32
	if err := decoder.Decode(&parameters); err != nil {
		return err
	}
	return n.SetParameters(parameters)
}
