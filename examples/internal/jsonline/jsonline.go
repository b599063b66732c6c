// Package jsonline is what the examples' deciders share: the loop that answers
// one line with one line, and strict readers for JSON values.
package jsonline

import (
	"bufio"
	"errors"
	"io"
	"log"
	"os"
)

// Serve answers each line of standard input until it ends. A line that is not
// JSON, or that decide refuses, is answered with {"malformed":true}.
func Serve(decide func(*Value) (decision string, ok bool)) {
	in, out := bufio.NewReaderSize(os.Stdin, 1<<16), bufio.NewWriterSize(os.Stdout, 1<<16)
	var p parser
	for {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		answer := `{"malformed":true}`
		if value := p.parse(line); value != nil {
			if decision, ok := decide(value); ok {
				answer = decision
			}
		}
		_, err = out.WriteString(answer + "\n")
		check(err)
		// Answers may wait while more cases do, but no longer.
		if in.Buffered() == 0 {
			check(out.Flush())
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
