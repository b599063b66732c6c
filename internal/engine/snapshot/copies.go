package snapshot

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/sys/stamp"
)

// Lake replaces a module's compiled files when it is edited. A copy lets the next audit see which declarations changed.

// oleanParts counts the first of outputsOf, which hold a module's declarations.
const oleanParts = 3

func (p *Project) copyPath(module *Module, digest string) string {
	return filepath.Join(p.Root, ".lake", "formal-earlier", cache.Key(module.Name.String())[:16], digest[:32]+".olean")
}

// KeepCopy copies a module's compiled files, in place of any earlier copy. A failure only loses the copy.
func (p *Project) KeepCopy(module *Module) {
	path := p.copyPath(module, module.Digest)
	if _, err := os.Stat(path); err == nil {
		return
	}
	if dir := filepath.Dir(path); os.RemoveAll(dir) != nil || os.MkdirAll(dir, 0o755) != nil {
		return
	}
	for _, source := range outputsOf(module.Olean)[:oleanParts] {
		copyFile(source, path+strings.TrimPrefix(source, module.Olean))
	}
}

// copyFile never writes over a file, which a helper may have mapped.
func copyFile(source, target string) {
	from, err := os.Open(source)
	if err != nil {
		return
	}
	defer from.Close()
	if to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
}

// Copy returns the compiled file that a module had when its Digest was digest, if an intact copy is left.
func (p *Project) Copy(module *Module, digest string) (olean string, ok bool) {
	if digest == module.Digest {
		return module.Olean, true
	}
	olean = p.copyPath(module, digest)
	var parts []string
	for _, path := range outputsOf(olean)[:oleanParts] {
		part := fileDigest{Stamp: stamp.Stamp{Path: path}}
		_ = part.compute()
		parts = append(parts, part.SHA256)
	}
	return olean, cache.Key(parts...) == digest
}
