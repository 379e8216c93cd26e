package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/gauntlet/gauntlet/nn"
)

// Bare is a network that is no policy, such as a mock, in a safetensors file laid out like a policy's.
type Bare struct {
	// Format and Version are the owner's.
	Format  string
	Version int
	// About points to whatever else the owner keeps, as JSON.
	About      any
	Network    *nn.Network
	Normalizer *Normalizer
}

// Marshal returns the file.
func (b *Bare) Marshal() ([]byte, error) {
	c := networkContents("", b.Network, b.Normalizer)
	headers, data := pack(c.tensors)
	described, err := json.Marshal(bareDescription{b.About, b.Network.Shape(), c.normalization})
	if err != nil {
		return nil, err
	}
	return encodeSafetensors(map[string]string{
		"format": b.Format, "version": strconv.Itoa(b.Version), "network": string(described), "sha256": digest(append(described, data...)),
	}, headers, data)
}

type bareDescription struct {
	About         any            `json:"about"`
	Shape         nn.Shape       `json:"shape"`
	Normalization *normalization `json:"normalization"`
}

// Unmarshal reads a file of b's format and version, and returns its checksum.
func (b *Bare) Unmarshal(file []byte, backend nn.Backend) (checksum string, err error) {
	metadata, tensors, err := decodeSafetensors(file)
	if err != nil {
		return "", err
	}
	_, data := pack(tensors)
	switch checksum = digest(append([]byte(metadata["network"]), data...)); {
	case metadata["format"] != b.Format:
		return "", fmt.Errorf("its format is %q, not %q", cmp.Or(metadata["format"], "unknown"), b.Format)
	case metadata["version"] != strconv.Itoa(b.Version):
		return "", fmt.Errorf("it has format version %q and this Gauntlet reads %d", metadata["version"], b.Version)
	case metadata["sha256"] != checksum:
		return "", errors.New("it does not match its checksum")
	}
	described := bareDescription{About: b.About}
	if err := json.Unmarshal([]byte(metadata["network"]), &described); err != nil {
		return "", fmt.Errorf("its metadata is damaged: %w", err)
	}
	c := contents{normalization: described.Normalization, tensors: tensors}
	parameters, err := c.parameters(described.Shape, described.Shape.Inputs)
	if err != nil {
		return "", err
	}
	b.Network, b.Normalizer = nn.NewNetwork(backend, described.Shape), &Normalizer{Shift: c.normalization.Shift, Scale: c.normalization.Scale}
	return checksum, b.Network.SetParameters(parameters)
}
