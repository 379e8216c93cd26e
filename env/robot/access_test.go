package robot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env/robot"
)

// Checking an address connects to nothing.
func TestASecretLeavesTheMachineUnencryptedOnlyIfAllowed(t *testing.T) {
	t.Setenv("ROBOT_PASSWORD", "sesame")
	access := robot.Access{Username: "lab", PasswordEnv: "ROBOT_PASSWORD"}
	for address, want := range map[string]string{
		"mqtts://robot.invalid": "", "mqtt://127.0.0.1": "", "mqtt://localhost:1883": "", "mqtt://[::1]": "",
		"mqtt://robot.invalid": "use mqtts://", "mqtt://lab:sesame@robot.invalid": "no credentials", "mqtts://robot.invalid:65536": "the port",
	} {
		to, err := access.Endpoint("broker", address, "mqtt://host")
		if text := fmt.Sprint(err); (to.Password == "sesame") != (want == "") || !strings.Contains(text, want) || strings.Contains(text, "sesame") {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
	access.AllowUnencrypted = true
	if to, err := access.Endpoint("broker", "mqtt://robot.invalid", "mqtt://host"); err != nil || to.Password != "sesame" {
		t.Error(err)
	}
}
