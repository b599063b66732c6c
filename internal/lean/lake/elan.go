package lake

import (
	"os"
	"path/filepath"
	"strings"

	"formal/internal/text/textfile"
)

// PinFile names the toolchain for its folder and those beneath it.
const PinFile = "lean-toolchain"

// ElanHome is where elan keeps its proxies and toolchains.
func ElanHome() string {
	if dir := os.Getenv("ELAN_HOME"); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".elan")
}

// PinFiles lists where elan looks for root's pin, upward to the first that exists.
func PinFiles(root string) (files []string) {
	findUpward(root, func(dir string) bool {
		files = append(files, filepath.Join(dir, PinFile))
		return exists(files[len(files)-1])
	})
	return files
}

// Pin returns the toolchain that root is pinned to, or "" if there is none. Like elan, it reads only the first line.
func Pin(root string) string {
	files := PinFiles(root)
	data, _ := os.ReadFile(files[len(files)-1])
	line, _, _ := strings.Cut(textfile.Text(data), "\n")
	return strings.TrimSpace(line)
}

// ElanDir returns the folder in which elan keeps the toolchain that a pin names.
func ElanDir(pin string) string {
	toolchains := filepath.Join(ElanHome(), "toolchains")
	origin, release, hasOrigin := strings.Cut(pin, ":")
	if !hasOrigin {
		// `elan toolchain link` gives a toolchain a name of the user's choice.
		if linked := filepath.Join(toolchains, pin); pin != "" && exists(linked) {
			return linked
		}
		origin, release = "leanprover/lean4", pin
	}
	if strings.HasPrefix(release, "nightly") && !strings.HasSuffix(origin, "-nightly") {
		origin += "-nightly"
	}
	if strings.IndexAny(release, "0123456789") == 0 {
		release = "v" + release
	}
	return filepath.Join(toolchains, strings.ReplaceAll(origin, "/", "--")+"---"+release)
}

// elanNameOf returns elan's name for the toolchain in dir, or "". Links may give it several, and the pinned one comes first.
func elanNameOf(dir, pin string) string {
	candidates := []string{ElanDir(os.Getenv("ELAN_TOOLCHAIN")), ElanDir(pin)}
	entries, _ := os.ReadDir(filepath.Join(ElanHome(), "toolchains"))
	for _, entry := range entries {
		candidates = append(candidates, filepath.Join(ElanHome(), "toolchains", entry.Name()))
	}
	for _, candidate := range candidates {
		if resolved, _ := filepath.EvalSymlinks(filepath.Join(candidate, "bin")); resolved == filepath.Join(dir, "bin") {
			return strings.NewReplacer("---", ":", "--", "/").Replace(filepath.Base(candidate))
		}
	}
	return ""
}
