package inventory

import (
	"fmt"
	"strings"
	"testing"

	"formal/internal/lean/leanname"
)

func manyRows(n int) []Row {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{
			Name: leanname.Of("List", fmt.Sprint("theorem_", i)), Module: leanname.Of("Data", "List"),
			Statement:   "∀ {α : Type u} {p : α → Bool} {l : List α}, (List.filter p l).length ≤ l.length",
			Assumptions: []string{"propext", "Quot.sound"}, Negative: "Leaves open: everything outside the model.",
		}
	}
	return rows
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		data, err := AddRows(nil, manyRows(n))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(FileName, data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkParseLock(b *testing.B) {
	lock := Lock{Rows: map[string]SealedRow{}}
	for _, row := range manyRows(1000) {
		digest := strings.Repeat("ab", 32)
		lock.Rows[row.Name.String()] = SealedRow{Row: digest, Term: digest, Meaning: digest, Statement: row.Statement, Source: "Data/List.lean"}
	}
	data := lock.Bytes()
	for b.Loop() {
		if _, err := ParseLock(LockFileName, data); err != nil {
			b.Fatal(err)
		}
	}
}
