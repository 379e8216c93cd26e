package catalog

import (
	"slices"
	"strings"
	"testing"
)

func TestPlainSecretsAreFound(t *testing.T) {
	for _, line := range []string{
		"--password hunter2", "--token=hunter2", "-api-key hunter2", "--db_passwd 'hunter2'", "API_KEY=hunter2", "PGPASSWORD=hunter2", "password:=hunter2",
		"mqtt://me:hunter2@robot", "redis://:hunter2@robot", "--url=https://robot/?a=1&access_token=hunter2", "-H Authorization: Bearer hunter2",
		"--with-password=hunter2", "USE_TOKEN=hunter2", "--with-token hunter2", "--use-api-key hunter2",
	} {
		command := strings.Fields("program " + line)
		if found := FindSecrets(command); len(found) == 0 || found[0].Value != "hunter2" || strings.Contains(found[0].Refusal("command").Error(), "hunter2") {
			t.Errorf("%s: %v", line, found)
		}
		if hidden := hideSecrets(command); len(FindSecrets(hidden)) > 0 || strings.Contains(strings.Join(hidden, " "), "hunter2") {
			t.Errorf("%s became %q", line, hidden)
		}
	}
	for _, line := range []string{
		"--password $env:PASSWORD", "--token=$env:TOKEN", "mqtt://me:$env:PASSWORD@robot", "mqtt://$env:ME:$env:PASSWORD@robot", `--token "$TOKEN"`, "--token-file key.txt", "--max-tokens 5",
		"--no-password x", "--password --fast", "token ring", "http://robot:8080/a@b", "ssh://me@robot:22", "--eos-token=0",
		"--max-token 5", "--initial_token=2", "--has-secret true", "--use-token=False", "--use-token --fast", "--with-token true", "--eos-token=end",
	} {
		if found := FindSecrets(strings.Fields("program " + line)); len(found) > 0 {
			t.Errorf("%s: %v", line, found)
		}
	}
}

func TestHidingLeavesTheRestOfACommand(t *testing.T) {
	got := hideSecrets([]string{"sh", "", "--token", "two words", "A_TOKEN=a run --url=x://me:b@robot --fast"})
	want := []string{"sh", "", "--token", "$env:GAUNTLET_SECRET_1", "A_TOKEN=$env:GAUNTLET_SECRET_2 run --url=x://me:$env:GAUNTLET_SECRET_3@robot --fast"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
