package robot

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"regexp"

	"github.com/gauntlet/gauntlet/internal/setting"
)

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// Secret reads the environment variable that the setting called key names. It is empty if
// the setting is. Errors never quote what may be the secret itself.
func Secret(key, variable string) (string, error) {
	if variable == "" {
		return "", nil
	}
	if !variableName.MatchString(variable) {
		return "", setting.Errorf(key, "must name an environment variable in capitals, such as ROBOT_PASSWORD, and not hold the secret itself")
	}
	secret := os.Getenv(variable)
	if secret == "" {
		return "", setting.Errorf(key, "the environment variable that it names is not set")
	}
	return secret, nil
}

// TLS is a link's tls section. The server's certificate is always verified.
type TLS struct {
	CA         string `yaml:"ca" path:"true" help:"a PEM file of the authorities to trust, in place of the machine's"`
	Cert       string `yaml:"cert" path:"true" help:"a PEM file with the client's certificate"`
	Key        string `yaml:"key" path:"true" help:"a PEM file with that certificate's key"`
	ServerName string `yaml:"server_name" help:"the name on the server's certificate, if not the one in the address"`
}

// Config returns the settings for a client, or nil for an address that is not encrypted,
// with which any setting is an error. Errors blame keys under "tls".
func (t TLS) Config(encrypted bool) (*tls.Config, error) {
	if !encrypted {
		if t != (TLS{}) {
			return nil, setting.Errorf("tls", "the address is not an encrypted one, so these settings would be ignored")
		}
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.ServerName}
	if t.CA != "" {
		text, err := os.ReadFile(t.CA)
		if err != nil {
			return nil, setting.Errorf("tls.ca", "%v", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, setting.Errorf("tls.ca", "%q holds no PEM certificate", t.CA)
		}
	}
	if (t.Cert == "") != (t.Key == "") {
		return nil, setting.Errorf("tls", "cert and key go together")
	}
	if t.Cert != "" {
		pair, err := tls.LoadX509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, setting.Errorf("tls.cert", "%v", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
