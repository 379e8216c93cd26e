package robot

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Access is the part of a link's config that says how to get in at its address.
type Access struct {
	Username         string `yaml:"username" help:"the user's name"`
	PasswordEnv      string `yaml:"password_env" help:"the environment variable that holds the password"`
	TLS              TLS    `yaml:"tls" help:"certificates, for an encrypted address"`
	AllowUnencrypted bool   `yaml:"allow_unencrypted" help:"send a secret to another machine although the address is not an encrypted one"`
}

// Endpoint is a checked address, and what is needed to get in.
type Endpoint struct {
	URL *url.URL
	// TLS is nil unless the address is an encrypted one.
	TLS                *tls.Config
	Username, Password string

	// exposed means that others could read a secret on its way, and the user has not accepted that.
	exposed bool
}

// Endpoint checks the address in the setting called key. Its scheme is the example's, with an s
// added if it is encrypted. Errors never quote the address, which may hold a password.
func (a Access) Endpoint(key, address, example string) (e Endpoint, err error) {
	plain, _, _ := strings.Cut(example, ":")
	switch e.URL, err = url.Parse(address); {
	case strings.ContainsAny(address, "@?#"):
		return e, setting.Errorf(key, "is saved with the run, so it must hold no credentials and no ? or # part; use username and password_env")
	case err != nil || e.URL.Scheme != plain && e.URL.Scheme != plain+"s" || e.URL.Hostname() == "":
		return e, setting.Errorf(key, "needs an address such as %s, or %ss:// for TLS", example, plain)
	case a.PasswordEnv != "" && a.Username == "":
		return e, setting.Errorf("password_env", "needs a username")
	}
	if port, err := strconv.ParseUint(e.URL.Port(), 10, 16); e.URL.Port() != "" && (err != nil || port == 0) {
		return e, setting.Errorf(key, "the port must be from 1 to 65535")
	}
	encrypted, local := e.URL.Scheme != plain, e.URL.Hostname() == "localhost" || net.ParseIP(e.URL.Hostname()).IsLoopback()
	e.Username, e.exposed = a.Username, !encrypted && !local && !a.AllowUnencrypted
	if e.Password, err = e.Secret("password_env", a.PasswordEnv); err != nil {
		return e, err
	}
	e.TLS, err = a.TLS.config(encrypted)
	return e, err
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// Secret reads the environment variable that the setting called key names. It is empty if
// the setting is. Errors never quote what may be the secret itself.
func (e Endpoint) Secret(key, variable string) (string, error) {
	switch {
	case variable == "":
		return "", nil
	case !variableName.MatchString(variable):
		return "", setting.Errorf(key, "must name an environment variable in capitals, such as ROBOT_PASSWORD, and not hold the secret itself")
	case e.exposed:
		return "", setting.Errorf(key, "the secret would cross the network unencrypted; use %ss://, or accept that with allow_unencrypted: true", e.URL.Scheme)
	case os.Getenv(variable) == "":
		return "", setting.Errorf(key, "the environment variable that it names is not set")
	}
	return os.Getenv(variable), nil
}

// HTTP returns a client that makes each request once and to the endpoint alone, and the header
// for basic authentication.
func (e Endpoint) HTTP() (*http.Client, http.Header, error) {
	header := http.Header{}
	if e.Password != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(e.Username+":"+e.Password)))
	} else if e.Username != "" {
		return nil, nil, setting.Errorf("username", "needs a password_env")
	}
	return &http.Client{
		// net/http may send a request again if a connection that it reused breaks.
		Transport:     &http.Transport{TLSClientConfig: e.TLS, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, header, nil
}

// TLS is a link's tls section. The server's certificate is always verified.
type TLS struct {
	CA         string `yaml:"ca" path:"true" help:"a PEM file of the authorities to trust, in place of the machine's"`
	Cert       string `yaml:"cert" path:"true" help:"a PEM file with the client's certificate"`
	Key        string `yaml:"key" path:"true" help:"a PEM file with that certificate's key"`
	ServerName string `yaml:"server_name" help:"the name on the server's certificate, if not the one in the address"`
}

// config returns the settings for a client, or nil for an address that is not encrypted,
// with which any setting is an error. Errors blame keys under "tls".
func (t TLS) config(encrypted bool) (*tls.Config, error) {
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
