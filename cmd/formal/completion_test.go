package main

import (
	"strings"
	"testing"
)

func TestCompletionKnowsEveryCommandAndFormat(t *testing.T) {
	var out strings.Builder
	if status := run(t.Context(), []string{"completion", "bash"}, &out, &out); status != exitClean {
		t.Fatal(out.String())
	}
	for _, c := range commands() {
		if !strings.Contains(out.String(), " "+c.name+") flags=") {
			t.Errorf("%s is not completed", c.name)
		}
		if flags, _ := c.prepare(new(session)); flags.Lookup("format") != nil && strings.Contains(out.String(), c.name+"/--format) offer=(-W '')") {
			t.Errorf("the help of `%s --format` must end in a list such as \": text, json\"", c.name)
		}
	}
}
