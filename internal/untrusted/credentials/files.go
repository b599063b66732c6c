package credentials

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A store is where a tool keeps its login, and how to tell that one is there.
type store struct {
	kind string
	// paths are separated by spaces. Each is a variable that holds a path,
	// then perhaps a slash and a pattern for files beneath it.
	paths string
	login string
}

const (
	anything = `\S`
	// assigned follows a setting's name. A value that begins with "$" only refers to a variable.
	assigned = `["']?[ \t]*[:=][ \t]*["']?[^\s"'$]`
)

var stores = []store{
	{"a git login", "HOME/.git-credentials XDG_CONFIG_HOME/git/credentials", `://[^/\s]+@`},
	{"a git login", "HOME/.gitconfig XDG_CONFIG_HOME/git/config GIT_CONFIG_GLOBAL", urlWithPassword + "|" + knownToken + "|" + authorization},
	{"a git login", "XDG_CONFIG_HOME/gh/hosts.yml GH_CONFIG_DIR/hosts.yml XDG_CONFIG_HOME/glab-cli/config.yml XDG_CONFIG_HOME/hub", `token` + assigned},
	{"a netrc login", "HOME/.netrc HOME/_netrc NETRC", `(^|\s)password\s+\S`},
	{"a private SSH key", "HOME/.ssh/* HOME/.ssh/*/*", privateKey},
	{"a private SSH key", "HOME/.ssh/id_rsa HOME/.ssh/id_dsa HOME/.ssh/id_ecdsa HOME/.ssh/id_ed25519 HOME/.ssh/id_*_sk", anything},
	{"a private GPG key", "HOME/.gnupg/private-keys-v1.d/* HOME/.gnupg/secring.gpg GNUPGHOME/private-keys-v1.d/* GNUPGHOME/secring.gpg", anything},
	{"an AWS login", "HOME/.aws/credentials HOME/.aws/config HOME/.aws/*/cache/*.json AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE", `(?i)(access_?key(_id)?|token)` + assigned},
	{"a Google Cloud login", "XDG_CONFIG_HOME/gcloud/application_default_credentials.json XDG_CONFIG_HOME/gcloud/legacy_credentials/*/adc.json CLOUDSDK_CONFIG/application_default_credentials.json", `\w`},
	{"a Google Cloud login", "XDG_CONFIG_HOME/gcloud/credentials.db CLOUDSDK_CONFIG/credentials.db", `refresh_token|private_key`},
	{"an Azure login", "HOME/.azure/msal_token_cache.* HOME/.azure/accessTokens.json HOME/.azure/service_principal_entries.*", `\w`},
	{"a Kubernetes login", "HOME/.kube/config KUBECONFIG", `(token|password|client-key(-data)?)` + assigned},
	{"a cloud login", "HOME/.vault-token HOME/.terraform.d/credentials.tfrc.json", `\w`},
	{"a container registry login", "HOME/.docker/config.json HOME/.dockercfg DOCKER_CONFIG/config.json XDG_CONFIG_HOME/containers/auth.json XDG_RUNTIME_DIR/containers/auth.json", `"(auth|password|identitytoken|registrytoken)"\s*:\s*"[^"]`},
	{"an npm login", "HOME/.npmrc HOME/.yarnrc.yml NPM_CONFIG_USERCONFIG", `(_auth|_authToken|_password|npmAuthToken|npmAuthIdent)` + assigned + "|" + urlWithPassword},
	{"a cargo login", "HOME/.cargo/credentials* HOME/.cargo/config* CARGO_HOME/credentials* CARGO_HOME/config*", `(token|secret-key)` + assigned},
	{"a PyPI login", "HOME/.pypirc HOME/.pip/pip.conf XDG_CONFIG_HOME/pip/pip.conf XDG_CONFIG_HOME/pypoetry/auth.toml", `(?i)(password|pypi)` + assigned + "|" + urlWithPassword},
}

func inFiles(variables map[string]string) (found []Credential) {
	if home := variables["HOME"]; home != "" {
		variables["XDG_CONFIG_HOME"] = cmp.Or(variables["XDG_CONFIG_HOME"], filepath.Join(home, ".config"))
	}
	for _, s := range stores {
		for place := range strings.FieldsSeq(s.paths) {
			for _, path := range filesAt(place, variables) {
				known := slices.ContainsFunc(found, func(c Credential) bool { return c.Path == path })
				if !known && regexp.MustCompile(s.login).MatchString(settings(path)) {
					found = append(found, Credential{Path: path, Kind: s.kind})
				}
			}
		}
	}
	return found
}

func filesAt(place string, variables map[string]string) []string {
	variable, pattern, beneath := strings.Cut(place, "/")
	if variables[variable] == "" {
		return nil
	}
	// The sandbox is asked about these paths from another folder.
	base, _ := filepath.Abs(variables[variable])
	paths := []string{base}
	if beneath {
		paths, _ = fs.Glob(os.DirFS(base), pattern)
		for i, path := range paths {
			paths[i] = filepath.Join(base, path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isFile(path) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readLimit is far above the size of any tool's settings.
const readLimit = 4 << 20

// settings returns a file's text without its comment lines. A file that cannot be read exposes nothing.
func settings(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, readLimit))
	var text strings.Builder
	for line := range strings.Lines(string(data)) {
		if start := strings.TrimLeft(line, " \t\ufeff"); !strings.HasPrefix(start, "#") && !strings.HasPrefix(start, ";") {
			text.WriteString(start)
		}
	}
	return text.String()
}
