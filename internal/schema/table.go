package schema

import (
	_ "embed" // for the table
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"sync"
)

//go:embed table.bin
var embedded string

// Lookup returns the resource type called name, or nil if there is none. Custom
// resources, modules and SAM resources get a [Type] that is FreeForm.
func Lookup(name string) *Type {
	opened.Lock()
	defer opened.Unlock()
	t := opened.types[name]
	if t == nil {
		t = freeFormType(name) // It is not cached, because users can make up any number of such names.
	}
	if t == nil {
		if t = table(embedded).open(name); t != nil {
			addFacts(t)
			opened.types[t.Name] = t
		}
	}
	return t
}

// Preload opens the types that the start of a YAML text names. Another processor can do that during the expansion.
func Preload(text string) {
	const prefix, enough = "Type: AWS::", 32 << 10
	for rest := range strings.SplitSeq(text[:min(len(text), enough)], prefix) {
		name, _, _ := strings.Cut(rest, "\n")
		Lookup("AWS::" + strings.TrimSpace(name))
	}
}

// opened caches the types of the embedded table.
var opened = struct {
	sync.Mutex
	types map[string]*Type
}{types: map[string]*Type{}}

// Names returns the names of the embedded types, sorted. It opens none of them.
func Names() []string { return table(embedded).names() }

// A table is read in place. It starts with the number of types and an index entry
// for each, sorted by name; the names and the records follow. All numbers are 32 bits, little-endian.
// It is not compressed, because inflating a few records would take a twentieth of a typical run.
type table string

// The fields of an index entry.
const (
	nameStart = iota
	nameEnd
	recordStart
	entryFields
)

func (t table) word(i int) int { return int(binary.LittleEndian.Uint32([]byte(t[4*i : 4*i+4]))) }

func (t table) count() int { return t.word(0) }

func (t table) field(entry, field int) int { return t.word(1 + entry*entryFields + field) }

func (t table) name(entry int) string {
	return string(t[t.field(entry, nameStart):t.field(entry, nameEnd)])
}

func (t table) names() []string {
	names := make([]string, t.count())
	for i := range names {
		names[i] = t.name(i)
	}
	return names
}

func (t table) open(name string) *Type {
	i, found := sort.Find(t.count(), func(i int) int { return strings.Compare(name, t.name(i)) })
	if !found {
		return nil
	}
	return decodeRecord(t.name(i), string(t[t.field(i, recordStart):]))
}

// EncodeTable returns the contents of table.bin for the given types. The same types give the same bytes,
// in any order.
func EncodeTable(types []*Type) []byte {
	types = slices.SortedFunc(slices.Values(types), func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
	namesAt := 4 * (1 + len(types)*entryFields)
	recordsAt := namesAt
	for _, t := range types {
		recordsAt += len(t.Name)
	}
	var names, records []byte
	index := binary.LittleEndian.AppendUint32(nil, uint32(len(types)))
	for _, t := range types {
		start := namesAt + len(names)
		for _, field := range [entryFields]int{start, start + len(t.Name), recordsAt + len(records)} {
			index = binary.LittleEndian.AppendUint32(index, uint32(field))
		}
		names, records = append(names, t.Name...), append(records, encodeRecord(t)...)
	}
	return slices.Concat(index, names, records)
}
