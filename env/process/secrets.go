package process

import (
	"cmp"
	"slices"
	"strings"
)

// NewCensor replaces each secret by ***. Text must pass it before it is cut or quoted.
func NewCensor(secrets []string) *strings.Replacer {
	var pairs []string
	// One secret may begin with another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if secret != "" {
			pairs = append(pairs, secret, "***")
		}
	}
	return strings.NewReplacer(pairs...)
}
