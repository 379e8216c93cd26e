package catalog

import (
	"strings"
	"testing"
)

func TestPlainSecretsAreRefused(t *testing.T) {
	for _, line := range []string{
		"--password hunter2", "--token=hunter2", "-api-key hunter2", "--db_passwd 'hunter2'", "API_KEY=hunter2", "PGPASSWORD=hunter2", "password:=hunter2",
		"mqtt://me:hunter2@robot", "redis://:hunter2@robot", "--url=https://robot/?a=1&access_token=hunter2", "-H Authorization: Bearer hunter2",
	} {
		if err := RefuseSecrets(strings.Fields("program " + line)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", line, err)
		}
	}
	for _, line := range []string{
		"--password $env:PASSWORD", "--token=$env:TOKEN", "mqtt://me:$env:PASSWORD@robot", "mqtt://$env:ME:$env:PASSWORD@robot", `--token "$TOKEN"`, "--token-file key.txt", "--max-tokens 5",
		"--no-password x", "--password --fast", "token ring", "http://robot:8080/a@b", "ssh://me@robot:22", "--eos-token=0",
	} {
		if err := RefuseSecrets(strings.Fields("program " + line)); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}
