package process_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
)

func TestSecretsAreNeverRepeated(t *testing.T) {
	const secret = `hunter"2-and-more`
	for _, rule := range []string{
		"start=log unknown argument " + secret + "; exit 2",
		"hello=say connecting with " + secret,
		"hello=say " + strings.Repeat("x", 190) + secret,
		`hello=say {"error":"hunter\"2-and-more is wrong"}`,
	} {
		config := fake(t, rule)
		config.Secrets = []string{"", "hunter", secret}
		_, err := process.Open(t.Context(), config, 1)
		if wantLine(t, err, "***"); strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "more") {
			t.Error(err)
		}
	}
}

func TestARefusedStartRepeatsNoSecret(t *testing.T) {
	config := fake(t, `reset=say {"error":"hunter2 may not start here","bad_start":true}`)
	config.Secrets = []string{"hunter2"}
	if err := open(t, config, 1).reset(unlucky); !errors.Is(err, env.ErrBadStart) || !strings.Contains(err.Error(), `"*** may not`) {
		t.Errorf("got %v", err)
	}
}

func TestAnInvalidControlIsRefused(t *testing.T) {
	_, err := process.Open(t.Context(), fake(t, hello(`,"control":{}`)), 1)
	wantLine(t, err, `"control" needs either`)
}
