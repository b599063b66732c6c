package credentials

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Patterns for text that is secret wherever it stands.
const (
	urlWithPassword = `[a-zA-Z][a-zA-Z0-9+.-]*://[^/\s:@]*:[^/\s@]+@`
	// With no scheme, a dotted host and a port tell a login from a mail address or an image's digest.
	bareLogin     = `^[^/\s:@]*:[^/\s@]+@`
	loginWithPort = bareLogin + `[\w-]+(\.[\w-]+)+:\d{1,5}(/|$)`
	privateKey    = `-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-1`
	knownToken    = `\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|pypi-AgE|sk-ant-|sk_live_)[\w-]{16,}|\b(npm|hf)_[A-Za-z0-9]{30,}|\bA[KS]IA[A-Z0-9]{16}\b`
	authorization = `(?i:authorization:\s*(basic|bearer|token)\s+\S)`
)

const passwordInURL = "a URL with a password"

// lazyRegexp keeps compiling a pattern out of the program's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	secretValues = []struct {
		pattern func() *regexp.Regexp
		kind    string
	}{
		{lazyRegexp(urlWithPassword + "|" + loginWithPort), passwordInURL},
		{lazyRegexp(privateKey), "a private key"},
		{lazyRegexp(knownToken + "|" + authorization), "a token"},
	}

	// Names are matched in upper case, with "_" around each word.
	secretName = lazyRegexp(`(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE)\d*_` +
		`|_(SECRETS|CREDENTIALS?|CREDS|JWT|(API|ACCESS|SECRET|PRIVATE|SIGNING|SSH|GPG|DEPLOY)_?KEYS?)_` +
		`|._(KEY|PAT|PASS|AUTH)_((\d+|FILE|PATH|B64|BASE64|JSON|CONFIG|DATA|PEM)_)?$|^_(KEY|PAT|MYSQL_PWD|SSHPASS)_$`)
	// A name that ends like this describes a secret, and does not hold one.
	harmlessName = lazyRegexp(`_(PUBLIC|PUB|SORT|PARTITION|HOT|PREFIX|META)_KEY_` +
		`|_(URL|URI|ENDPOINT|HOST|PORT|DIR|NAME|TYPE|LIMIT|COUNT|LENGTH|SIZE|BUDGET|TTL|TIMEOUT|EXPIRY|EXPIRATION|HELPER|PROVIDER|STORE|BACKEND|ENABLED|FINGERPRINT)_$`)
	harmlessValue = lazyRegexp(`^(?i:|[01]|true|false|yes|no|on|off|none)$|^(ssh-(rsa|ed25519) |ecdsa-sha2-|-----BEGIN [A-Z ]*PUBLIC KEY)`)
	// Official container images name the fingerprint of their release key GPG_KEY.
	fingerprints = lazyRegexp(`^([0-9A-F]{40}\s*)+$`)
	proxyLogin   = lazyRegexp(bareLogin)
	wordBreak    = lazyRegexp(`[^A-Z0-9]+`)
)

var agentSockets = []string{"SSH_AUTH_SOCK", "GPG_AGENT_INFO", "GNOME_KEYRING_CONTROL"}

func inVariable(name, value string) (Credential, bool) {
	value = strings.TrimSpace(value)
	if slices.Contains(agentSockets, name) {
		socket, _, _ := strings.Cut(value, ":")
		return Credential{Variable: name, Path: socket, Kind: "the address of a key agent"}, value != ""
	}
	for _, secret := range secretValues {
		if secret.pattern().MatchString(value) {
			return Credential{Variable: name, Kind: secret.kind}, true
		}
	}
	words := wordBreak().ReplaceAllString("_"+strings.ToUpper(name)+"_", "_")
	if strings.HasSuffix(words, "PROXY_") && proxyLogin().MatchString(value) {
		return Credential{Variable: name, Kind: passwordInURL}, true
	}
	if !secretName().MatchString(words) || harmlessName().MatchString(words) || harmlessValue().MatchString(value) ||
		(strings.HasPrefix(name, "GPG_KEY") && fingerprints().MatchString(value)) {
		return Credential{}, false
	}
	c := Credential{Variable: name, Kind: "a token, key or password"}
	if filepath.IsAbs(value) && isFile(value) {
		c.Path = value
	}
	return c, true
}
