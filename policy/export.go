package policy

import (
	"encoding/json"
	"maps"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/nn"
)

const exportFormat, exportVersion = "gauntlet-onnx-policy", 1

// Export is a policy made ready to be used without Gauntlet.
type Export struct {
	Kind   string
	Policy Policy
	// Starts, if set, goes into the metadata.
	Starts *Starts

	backend nn.Backend
}

// NewExport prepares a policy that [Unmarshal] returned. Files that are read back compute on backend.
func NewExport(p Policy, backend nn.Backend) *Export {
	return &Export{Kind: p.contents().Kind, Policy: p, backend: backend}
}

// ONNX returns the policy as an ONNX file that names a version of Gauntlet as its producer.
func (e *Export) ONNX(version string) ([]byte, error) {
	spec := e.Policy.Spec()
	metadata, err := jsonValues(e.withStarts(map[string]any{
		"spec": spec, "observation": env.FieldNames(spec.Observation),
		"actions": append(env.FieldNames(spec.Actions.Box), spec.Actions.Names...),
	}))
	maps.Copy(metadata, map[string]string{
		"format": exportFormat, "version": strconv.Itoa(exportVersion), "kind": e.Kind, "weights_sha256": Digest(e.Policy),
	})
	model := onnx.Model{Producer: "gauntlet", ProducerVersion: version, Opset: onnx.Opset, Metadata: metadata, Graph: translate(e.Policy)}
	return model.Marshal(), err
}

// Safetensors returns the policy file, with metadata added that a reader would otherwise have to derive.
func (e *Export) Safetensors() ([]byte, error) {
	derived, actions := map[string]any{}, &e.Policy.Spec().Actions
	var candidates *Candidates
	switch p := e.Policy.(type) {
	case Values:
		candidates = p.candidates
	case *Futures:
		candidates, derived["goal_weights"], derived["cost_weight"] = p.candidates, p.weights, p.costWeight
	case *Planner:
		candidates = p.Actions
	case *Actor:
		if len(actions.Features) > 0 {
			candidates = NewCandidates(actions)
		}
	}
	if actions.Finite() {
		derived["action_costs"] = actions.AllCosts()
	}
	if candidates != nil && actions.Finite() {
		rows := make([][]float32, len(actions.Names))
		for i := range rows {
			rows[i] = candidates.Of(i)
		}
		derived["action_features"] = rows
	}
	file, err := Marshal(e.Policy)
	if err != nil {
		return nil, err
	}
	return annotate(file, e.withStarts(derived))
}

func (e *Export) withStarts(metadata map[string]any) map[string]any {
	if e.Starts != nil {
		metadata[startsKey] = e.Starts
	}
	return metadata
}

// annotate adds values, as JSON, to the metadata of a policy file.
func annotate(file []byte, values map[string]any) ([]byte, error) {
	added, err := jsonValues(values)
	if err != nil {
		return nil, err
	}
	metadata, tensors, err := decodeSafetensors(file)
	if err != nil {
		return nil, err
	}
	maps.Copy(metadata, added)
	headers, data := pack(tensors)
	return encodeSafetensors(metadata, headers, data)
}

func jsonValues(values map[string]any) (map[string]string, error) {
	texts := map[string]string{}
	for key, value := range values {
		text, err := json.Marshal(value)
		if err != nil {
			return texts, err
		}
		texts[key] = string(text)
	}
	return texts, nil
}
