// Package jsonline is what the examples' deciders share: the loop that answers
// one line with one line, and strict readers for JSON values.
package jsonline

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"math/big"
	"os"
	"strconv"
	"unicode/utf8"
)

// Serve answers each line of standard input until it ends. A line that is not
// JSON, or that decide refuses, is answered with {"malformed":true}.
func Serve(decide func(value any) (decision any, ok bool)) {
	in, out := bufio.NewReaderSize(os.Stdin, 1<<16), bufio.NewWriterSize(os.Stdout, 1<<16)
	encoder := json.NewEncoder(out)
	for {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		decision, ok := parse(line)
		if ok {
			decision, ok = decide(decision)
		}
		if !ok {
			decision = map[string]bool{"malformed": true}
		}
		check(encoder.Encode(decision))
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

// parse decodes into plain values: decoding into a struct would repair invalid
// UTF-8, match keys in any case and take an absent field for zero.
func parse(line []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	ok = utf8.Valid(line) && decoder.Decode(&value) == nil
	return value, ok && len(bytes.Trim(line[decoder.InputOffset():], " \t\r\n")) == 0
}

// Field returns an object's field, or nil.
func Field(value any, name string) any {
	object, _ := value.(map[string]any)
	return object[name]
}

// String reads a string.
func String(value any) (string, bool) {
	text, ok := value.(string)
	return text, ok
}

// Uint reads a whole number below 2^64. As in JSON Schema, 2.0 is one.
func Uint(value any) (uint64, bool) {
	number, _ := value.(json.Number)
	if n, err := strconv.ParseUint(string(number), 10, 64); err == nil {
		return n, true
	}
	exact, ok := new(big.Rat).SetString(string(number))
	if !ok || !exact.IsInt() || !exact.Num().IsUint64() {
		return 0, false
	}
	return exact.Num().Uint64(), true
}

// List reads an array, each of whose items read must accept.
func List[T any](value any, read func(any) (T, bool)) ([]T, bool) {
	items, ok := value.([]any)
	list := make([]T, len(items))
	for i := 0; ok && i < len(items); i++ {
		list[i], ok = read(items[i])
	}
	return list, ok
}
