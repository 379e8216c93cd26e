package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
)

const (
	format        = "gauntlet-policy"
	formatVersion = 1

	kindRandom   = "random"
	kindNominal  = "nominal"
	kindTable    = "table"
	kindSequence = "sequence"
	kindActor    = "actor"
	kindValues   = "values"
	kindFutures  = "futures"
	kindPlanner  = "planner"

	tensorUnits   = "units"
	tensorCells   = "cells"
	tensorActions = "actions"
	tensorValues  = "values"

	maxSamples = 100_000
)

// ErrNotFinite means that a policy holds NaN or infinite numbers.
var ErrNotFinite = errors.New("the weights are not finite")

// description is the part of a policy that is not tensors.
type description struct {
	Kind    string    `json:"kind"`
	Layout  *Layout   `json:"layout,omitempty"`
	Outlook *Outlook  `json:"outlook,omitempty"`
	Goal    Goal      `json:"goal,omitempty"`
	Bins    int       `json:"bins,omitempty"`
	Menu    []float64 `json:"menu,omitempty"`

	Dynamics *Dynamics `json:"dynamics,omitempty"`
	Aim      *Aim      `json:"aim,omitempty"`
}

type normalization struct {
	Shift []float32 `json:"shift"`
	Scale []float32 `json:"scale"`
	Limit float32   `json:"limit"`
}

type contents struct {
	description
	normalization *normalization
	tensors       map[string]tensor
}

func layerNames(layer int) (weight, bias string) {
	return fmt.Sprintf("layers.%d.weight", layer), fmt.Sprintf("layers.%d.bias", layer)
}

func (p *Predictor) contents(kind string) contents {
	c := networkContents(kind, p.Network, p.Normalizer)
	c.Layout = &p.Layout
	return c
}

func networkContents(kind string, network *nn.Network, normalizer *Normalizer) contents {
	tensors, parameters := map[string]tensor{}, network.Parameters()
	for i, layer := range network.Shape().Layers() {
		weight, bias := layerNames(i)
		size := layer.Inputs * layer.Outputs
		tensors[weight] = tensor{shape: []int{layer.Inputs, layer.Outputs}, values: parameters[:size]}
		tensors[bias], parameters = vector(parameters[size:][:layer.Outputs]), parameters[size+layer.Outputs:]
	}
	return contents{
		description:   description{Kind: kind},
		normalization: &normalization{Shift: normalizer.Shift, Scale: normalizer.Scale, Limit: normalLimit},
		tensors:       tensors,
	}
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Digest returns the SHA-256 of a policy's tensors as its file holds them.
func Digest(p Policy) string {
	_, data := pack(p.contents().tensors)
	return digest(data)
}

// Marshal returns the policy as a safetensors file.
func Marshal(p Policy) ([]byte, error) {
	c := p.contents()
	for _, t := range c.tensors {
		if slices.ContainsFunc(t.values, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }) {
			return nil, ErrNotFinite
		}
	}
	headers, data := pack(c.tensors)
	metadata, err := jsonValues(map[string]any{"spec": p.Spec(), "policy": c.description, "normalization": c.normalization})
	if err != nil {
		return nil, err
	}
	metadata["format"], metadata["version"], metadata["weights_sha256"] = format, strconv.Itoa(formatVersion), digest(data)
	return encodeSafetensors(metadata, headers, data)
}

// Unmarshal reads a policy file. A network computes on backend.
func Unmarshal(file []byte, backend nn.Backend) (Policy, error) {
	metadata, tensors, err := decodeSafetensors(file)
	if err != nil {
		return nil, err
	}
	if metadata["format"] != format {
		return nil, errors.New("it is not a Gauntlet policy")
	}
	if metadata["version"] != strconv.Itoa(formatVersion) {
		return nil, fmt.Errorf("it has format version %q and this Gauntlet reads %d; use a newer Gauntlet", metadata["version"], formatVersion)
	}
	if _, data := pack(tensors); digest(data) != metadata["weights_sha256"] {
		return nil, errors.New("its weights do not match their checksum")
	}
	spec, c := &env.Spec{}, contents{tensors: tensors}
	err = cmp.Or(
		json.Unmarshal([]byte(metadata["spec"]), spec),
		json.Unmarshal([]byte(metadata["policy"]), &c.description),
		json.Unmarshal([]byte(metadata["normalization"]), &c.normalization),
		spec.Validate(),
	)
	if err == nil && spec.Aimless() {
		err = errors.New("no failures are declared")
	}
	if err != nil {
		return nil, fmt.Errorf("its metadata is damaged: %w", err)
	}
	switch c.Kind {
	case kindRandom:
		return NewRandom(spec), nil
	case kindNominal:
		return NewNominal(spec), nil
	case kindTable:
		return c.table(spec)
	case kindSequence:
		return c.sequence(spec)
	case kindActor:
		return c.actor(spec, backend)
	case kindValues:
		predictor, err := c.predictor(spec, backend, 1)
		return Values{predictor}, err
	case kindFutures:
		return c.futures(spec, backend)
	case kindPlanner:
		return c.planner(spec, backend)
	}
	return nil, fmt.Errorf("its kind of policy, %q, is unknown; use a newer Gauntlet", c.Kind)
}

var errMismatch = errors.New("its tensors do not match its description")

// parameters joins the tensors of a network that normalises its first stateSize inputs.
func (c *contents) parameters(shape nn.Shape, stateSize int) (parameters []float32, err error) {
	if normal := c.normalization; normal == nil || len(normal.Shift) != stateSize || len(normal.Scale) != stateSize {
		return nil, errMismatch
	}
	for i, layer := range shape.Layers() {
		weight, bias := layerNames(i)
		if layer.Outputs < 1 || len(c.tensors[bias].values) != layer.Outputs || len(c.tensors[weight].values) != layer.Inputs*layer.Outputs {
			return nil, errMismatch
		}
		parameters = append(append(parameters, c.tensors[weight].values...), c.tensors[bias].values...)
	}
	return parameters, nil
}

func (c *contents) predictor(spec *env.Spec, backend nn.Backend, outputs int) (*Predictor, error) {
	layout := c.Layout
	if layout == nil || layout.Outputs != outputs || !layout.suits(c.Kind, &spec.Actions) {
		return nil, errMismatch
	}
	parameters, err := c.parameters(layout.Shape(spec), layout.StateSize(spec))
	if err != nil {
		return nil, err
	}
	predictor := NewPredictor(backend, spec, *layout)
	predictor.Normalizer.Shift, predictor.Normalizer.Scale = c.normalization.Shift, c.normalization.Scale
	return predictor, predictor.Network.SetParameters(parameters)
}

func (l Layout) suits(kind string, actions *env.Actions) bool {
	if kind == kindActor {
		return l.Head == Distribution
	}
	if !actions.Finite() {
		return l.Head == Features && l.Samples >= 1 && l.Samples <= maxSamples
	}
	return l.Head == PerAction || l.Head == Features && len(actions.Features) > 0
}
