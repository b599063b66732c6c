package credentials

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Joined here so that no scanner takes this file for a leak.
const madeUpKey = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nmade-up\n"

func TestVariables(t *testing.T) {
	exposed := []string{
		"GITHUB_TOKEN=made-up", "TOKEN=made-up", "AWS_SECRET_ACCESS_KEY=made-up", "AWS_ACCESS_KEY_ID=made-up",
		"OPENAI_API_KEY=made-up", "COSIGN_KEY=made-up", "LAKE_CACHE_KEY=made-up", "PGPASSWORD=made-up",
		"DB_PASS=made-up", "GH_PAT=made-up", "npm_config__authToken=made-up", "DOCKER_AUTH_CONFIG=made-up",
		"CARGO_REGISTRY_TOKEN=made-up", "GPG_KEY=made-up", "SIGNING_KEY_BASE64=made-up", "SECRET_KEY_BASE=made-up",
		"GOOGLE_APPLICATION_CREDENTIALS=made-up", "SSH_AUTH_SOCK=made-up", "GPG_AGENT_INFO=made-up",
		"DATABASE_URL=postgres://u:made-up@db.invalid/x", "https_proxy=http://:made-up@proxy.invalid",
		"http_proxy=user:made-up@proxy.invalid:8080", "ALL_PROXY=user:made-up@proxy", "UPSTREAM=user:made-up@db.invalid:5432/x",
		"BLOB=" + madeUpKey, "X=ghp_" + strings.Repeat("made-up", 5), "GIT_CONFIG_VALUE_0=Authorization: Bearer made-up",
	}
	for _, entry := range exposed {
		name, _, _ := strings.Cut(entry, "=")
		found := Find([]string{entry})
		if len(found) != 1 || found[0].Name() != name || strings.Contains(found[0].Kind, "made-up") {
			t.Errorf("%s: found %v", name, found)
		}
	}
	harmless := []string{
		"TOKENIZERS_PARALLELISM=auto", "KEYBOARD_LAYOUT=de", "MONKEY=x", "KEYMAP=us", "KEY_TIMEOUT=20", "PWD=/x", "OLDPWD=/x",
		"PATH=/bin", "GITHUB_TOKEN=", "MAX_TOKENS=4096", "TOKEN_LIMIT=4096", "SECRETARY=x", "GIT_AUTHOR_NAME=x",
		"XAUTHORITY=/x", "SSH_AUTH_SOCK=", "SSH_AGENT_PID=7", "SSH_ASKPASS=/x", "COSIGN_PUBLIC_KEY=x", "SORT_KEY=name",
		"DEPLOY_KEY=ssh-ed25519 AAAA", "GPG_KEY=" + strings.Repeat("A1", 20), "PASSWORD_STORE_DIR=/x", "USE_TOKEN=false",
		"REMOTE=ssh://git@host.invalid:22/x", "PROXY=http://host.invalid:8080/a@b", "GPG_TTY=/dev/pts/0",
		"REMOTE=git@host.invalid:path", "IMAGE=name:tag@sha256:" + strings.Repeat("12", 32), "IMAGE=name:tag@sha256:1234",
		"EMAIL=u@host.invalid", "CONTACT=mailto:u@host.invalid", "PACKAGE=npm:name@1.2.3", "http_proxy=user@proxy.invalid:8080",
		"GOPROXY=https://user@proxy.invalid",
	}
	if found := Find(harmless); len(found) > 0 {
		t.Errorf("look-alikes were taken for credentials: %v", found)
	}
}

func plant(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	cases := []struct{ file, with, without string }{
		{".git-credentials", "https://u:made-up@host.invalid\n", "\n"},
		{".gitconfig", "[http]\n\textraheader = AUTHORIZATION: basic made-up\n", "[user]\n\tsigningkey = ABCD\n"},
		{".config/gh/hosts.yml", "host.invalid:\n  oauth_token: made-up\n", "host.invalid:\n  user: u\n"},
		{".netrc", "machine host.invalid\nlogin u\npassword made-up\n", "# password none\nmachine host.invalid login u\n"},
		{".ssh/work", madeUpKey, "ssh-ed25519 AAAA u@host\n"},
		{".ssh/id_ed25519", "made-up", ""},
		{".gnupg/private-keys-v1.d/A.key", "made-up", ""},
		{".aws/credentials", "[default]\naws_secret_access_key = made-up\n", "[default]\nregion = x\n"},
		{".config/gcloud/application_default_credentials.json", `{"refresh_token": "made-up"}`, "{}"},
		{".azure/msal_token_cache.json", `{"AccessToken": "made-up"}`, "{}"},
		{".kube/config", "users:\n- user:\n    token: made-up\n", "users: []\n"},
		{".docker/config.json", `{"auths": {"host.invalid": {"auth": "made-up"}}}`, `{"auths": {}, "detachKeys": "x"}`},
		{".npmrc", "//host.invalid/:_authToken=made-up\n", "; _auth=old\nalways-auth=true\n//host.invalid/:_authToken=${NPM_TOKEN}\n"},
		{".cargo/credentials.toml", "[registry]\ntoken = \"made-up\"\n", "[registry]\ntoken = \"\"\n"},
		{".pypirc", "[pypi]\npassword = made-up\n", "[pypi]\npassword =\nusername = u\n"},
	}
	for _, c := range cases {
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			home := filepath.Join(t.TempDir(), "h[o]me")
			path := filepath.Join(home, c.file)
			plant(t, path, saved(c.with))
			if found := Find([]string{"HOME=" + home}); len(found) != 1 || found[0].Name() != path || strings.Contains(fmt.Sprint(found), "made-up") {
				t.Errorf("%s with a login: found %v", c.file, found)
			}
			plant(t, path, saved(c.without))
			if found := Find([]string{"HOME=" + home}); len(found) > 0 {
				t.Errorf("%s without a login: found %v", c.file, found)
			}
		}
	}
}

func TestVariablesMoveFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "credentials.toml")
	plant(t, path, "token = 'made-up'")
	if found := Find([]string{"CARGO_HOME=" + filepath.Dir(path)}); len(found) != 1 || found[0].Path != path {
		t.Errorf("found %v", found)
	}
	if found := Find([]string{"SIGNING_KEY_FILE=" + path}); len(found) != 1 || found[0].Path != path || found[0].Name() != "SIGNING_KEY_FILE" {
		t.Errorf("found %v", found)
	}
}
