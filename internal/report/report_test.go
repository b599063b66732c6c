package report

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEachCodeIsAnErrorTypeOfItsName(t *testing.T) {
	for _, info := range Codes {
		joined := Join([]Finding{{Code: info.Code, Constant: "c"}})
		typ := reflect.TypeOf(joined.(interface{ Unwrap() []error }).Unwrap()[0])
		if typ.Elem().Name() != string(info.Code) || !errors.As(fmt.Errorf("wrapped: %w", joined), reflect.New(typ).Interface()) {
			t.Errorf("%s is a %v", info.Code, typ)
		}
	}
}

func TestEachCodeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/errors.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, info := range Codes {
		if !strings.Contains(string(page), "`"+string(info.Code)+"`") {
			t.Errorf("docs/errors.md lacks %s", info.Code)
		}
	}
}

func TestWordDiff(t *testing.T) {
	want := []Span{{Kept, "n "}, {Removed, "<"}, {Added, "≤"}, {Kept, " limit"}}
	if got := WordDiff("n <\n  limit", "n ≤ limit"); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestMerge(t *testing.T) {
	shard := func(index int, verdict Code, revision string) *Report {
		return &Report{Shard: &Shard{index, 2}, InventoryRevision: revision, Constants: []Constant{{Name: fmt.Sprint("row", index), Verdict: verdict, Row: Location{Line: index}}}}
	}
	first := shard(1, OK, "a")
	if whole, err := Merge([]*Report{shard(2, OK, "a"), first}); err != nil || whole.Shard != nil || len(whole.Constants) != 2 || whole.Constants[0].Name != "row1" {
		t.Errorf("got %+v, %v", whole, err)
	}
	for want, shards := range map[string][]*Report{
		"2/2 is missing":            {first},
		"1/2 is given twice":        {first, first},
		"is not a shard":            {first, {}},
		"differ in their inventory": {first, shard(2, OK, "b")},
		"could not judge `row2`":    {first, shard(2, Unfinished, "a")},
	} {
		if _, err := Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestAnAddedFindingFailsItsRowAndTheClaim(t *testing.T) {
	r := &Report{Constants: []Constant{{Name: "top", Verdict: OK, Evidence: Proved}}, Claim: &Claim{Targets: []string{"top"}}}
	r.Conclude()
	if !r.Claim.Holds {
		t.Fatal(r.Claim.Sentence)
	}
	r.Add(Finding{Code: CodeRecheckReportMismatch, Constant: "top"})
	if r.Constants[0].Verdict != CodeRecheckReportMismatch || r.Evidence[Proved] != 0 || r.Claim.Holds {
		t.Errorf("got %+v", r)
	}
}
