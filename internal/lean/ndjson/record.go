package ndjson

import "github.com/go-json-experiment/json/jsontext"

// A record is any line. Members are pointers, so that one that is missing is not taken for zero.
type record struct {
	In *uint64 `json:"in"`
	IL *uint64 `json:"il"`
	IE *uint64 `json:"ie"`

	Meta *struct {
		Format struct {
			Version string `json:"version"`
		} `json:"format"`
	} `json:"meta"`

	Str *nameRecord `json:"str"`
	Num *nameRecord `json:"num"`

	Succ  *uint64     `json:"succ"`
	Max   *[2]*uint64 `json:"max"`
	IMax  *[2]*uint64 `json:"imax"`
	Param *uint64     `json:"param"`

	BVar  *uint64 `json:"bvar"`
	Sort  *uint64 `json:"sort"`
	Const *struct {
		Name *uint64   `json:"name"`
		Us   *[]uint64 `json:"us"`
	} `json:"const"`
	App *struct {
		Fn  *uint64 `json:"fn"`
		Arg *uint64 `json:"arg"`
	} `json:"app"`
	Lambda *binderRecord `json:"lam"`
	Pi     *binderRecord `json:"forallE"`
	Let    *binderRecord `json:"letE"`
	Proj   *struct {
		TypeName *uint64 `json:"typeName"`
		Idx      *uint64 `json:"idx"`
		Struct   *uint64 `json:"struct"`
	} `json:"proj"`
	Nat      *string `json:"natVal"`
	String   *string `json:"strVal"`
	Metadata *struct {
		Expr *uint64 `json:"expr"`
	} `json:"mdata"`

	Axiom     *declarationRecord `json:"axiom"`
	Opaque    *declarationRecord `json:"opaque"`
	Quot      *declarationRecord `json:"quot"`
	Inductive *familyRecord      `json:"inductive"`
	// Version 3.0 has arrays here, and the opaque constants among the definitions.
	Def jsontext.Value `json:"def"`
	Thm jsontext.Value `json:"thm"`
	// These are the keys of version 3.0.
	AxiomInfo *declarationRecord `json:"axiomInfo"`
	QuotInfo  *declarationRecord `json:"quotInfo"`
}

// kinds counts the things that the line says it is.
func (r *record) kinds() (count int) {
	for _, present := range [...]bool{r.Meta != nil, r.Str != nil, r.Num != nil, r.Succ != nil, r.Max != nil, r.IMax != nil, r.Param != nil,
		r.BVar != nil, r.Sort != nil, r.Const != nil, r.App != nil, r.Lambda != nil, r.Pi != nil, r.Let != nil, r.Proj != nil,
		r.Nat != nil, r.String != nil, r.Metadata != nil, r.Axiom != nil, r.Opaque != nil, r.Quot != nil, r.Inductive != nil,
		r.Def != nil, r.Thm != nil, r.AxiomInfo != nil, r.QuotInfo != nil} {
		if present {
			count++
		}
	}
	return count
}

type nameRecord struct {
	Pre *uint64 `json:"pre"`
	Str *string `json:"str"`
	I   *uint64 `json:"i"`
}

type binderRecord struct {
	Name       *uint64 `json:"name"`
	Type       *uint64 `json:"type"`
	Value      *uint64 `json:"value"`
	Body       *uint64 `json:"body"`
	BinderInfo *string `json:"binderInfo"`
}

type familyRecord struct {
	Types []*declarationRecord `json:"types"`
	Ctors []*declarationRecord `json:"ctors"`
	Recs  []*declarationRecord `json:"recs"`
	// These are the keys of version 3.0.
	InductiveVals   []*declarationRecord `json:"inductiveVals"`
	ConstructorVals []*declarationRecord `json:"constructorVals"`
	RecursorVals    []*declarationRecord `json:"recursorVals"`
}

type declarationRecord struct {
	Name        *uint64        `json:"name"`
	LevelParams *[]uint64      `json:"levelParams"`
	Type        *uint64        `json:"type"`
	Value       *uint64        `json:"value"`
	Hints       jsontext.Value `json:"hints"`
	Safety      *string        `json:"safety"`
	IsUnsafe    bool           `json:"isUnsafe"`
	Kind        *string        `json:"kind"`

	All         *[]uint64 `json:"all"`
	Ctors       *[]uint64 `json:"ctors"`
	Induct      *uint64   `json:"induct"`
	Index       *uint64   `json:"cidx"`
	NumParams   *uint64   `json:"numParams"`
	NumIndices  *uint64   `json:"numIndices"`
	NumNested   *uint64   `json:"numNested"`
	NumFields   *uint64   `json:"numFields"`
	NumMotives  *uint64   `json:"numMotives"`
	NumMinors   *uint64   `json:"numMinors"`
	IsRec       *bool     `json:"isRec"`
	IsReflexive *bool     `json:"isReflexive"`
	K           *bool     `json:"k"`
	Rules       *[]struct {
		Ctor      *uint64 `json:"ctor"`
		NumFields *uint64 `json:"nfields"`
		RHS       *uint64 `json:"rhs"`
	} `json:"rules"`
}
