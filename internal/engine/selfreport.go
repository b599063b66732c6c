package engine

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/text/selfreport"
	"formal/internal/text/textfile"
)

// selfReport reads the package's formalization.yaml, or else the repository's. It returns nil if there is none.
func (f *Files) selfReport() (*rules.SelfReport, error) {
	for _, dir := range []string{f.options.Root, f.options.Top} {
		path := filepath.Join(dir, selfreport.FileName)
		data, err := textfile.ReadWithin(path, selfreport.MaxFileSize, f.options.Top)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		r := &rules.SelfReport{File: f.Display(path), Challenges: map[leanname.Name]bool{}}
		if r.Status, err = selfreport.Parse(r.File, data); err != nil {
			return nil, err
		}
		for _, result := range r.MainResults {
			r.Challenges[f.challengeOf(filepath.Join(dir, result.ComparatorConfig))] = true
		}
		return r, nil
	}
	return nil, nil
}

// challengeOf returns the challenge module of a comparator's configuration. Where the file says "N/A" there is none.
func (f *Files) challengeOf(path string) leanname.Name {
	var config struct {
		Challenge string `json:"challenge_module"`
	}
	data, _ := textfile.ReadWithin(path, selfreport.MaxFileSize, f.options.Top)
	_ = json.Unmarshal([]byte(textfile.Text(data)), &config)
	module, _ := leanname.Parse(config.Challenge)
	return module
}

// gatherMainResults finds what each main result rests on.
func (s *Session) gatherMainResults(ctx context.Context, f *rules.ScanFacts) error {
	r := f.SelfReport
	found, err := s.Locate(ctx, s.Sources.Usable(f.Modules), lists.Map(r.MainResults, func(result selfreport.Result) leanname.Name {
		name, _ := leanname.Parse(result.Declaration.Text)
		return name
	}))
	r.Results = nil
	for i := 0; i < len(found) && err == nil; i++ {
		// A result that only a challenge states is as unproved as it is there.
		if solutions := lists.Filter(found[i], func(d decl.Decl) bool { return !r.Challenges[d.Module] }); len(solutions) > 0 {
			found[i] = solutions
		}
		var constants []decl.Constant
		constants, err = s.Constants(ctx, lists.Map(found[i], func(d decl.Decl) decl.Target { return decl.Target{Ref: d.Ref, Quiet: quietAxioms(f.Policy)} }))
		r.Results = append(r.Results, constants)
	}
	return err
}
