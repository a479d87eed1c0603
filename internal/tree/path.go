package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Path leads from a root to a node.
type Path []Step

// A Step is a key of a map or, if Index is not negative, a position in a list.
type Step struct {
	Key   string
	Index int
}

// Key returns the step to a map's member.
func Key(key string) Step { return Step{Key: key, Index: -1} }

// Item returns the step to a list's item.
func Item(index int) Step { return Step{Index: index} }

// PathOf returns the path through the given keys.
func PathOf(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Key(key)
	}
	return path
}

// Then returns a longer path that shares no memory with p.
func (p Path) Then(steps ...Step) Path { return slices.Concat(p, Path(steps)) }

// String returns the dotted form, which ParsePath reads back: Resources.Api.Tags[0]["a.b"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Index >= 0:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, ".[]\"\n") || i == 0 && step.Key[0] == '/':
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// Pointer spells the path as CloudFormation's messages do: /Resources/Api/Tags/0.
func (p Path) Pointer() string {
	text := ""
	for _, step := range p {
		if step.Index >= 0 {
			step.Key = strconv.Itoa(step.Index)
		}
		text += "/" + step.Key
	}
	return text
}

// ParsePath reads the dotted form or a JSON pointer. A bare number, as in Tags.0, is read as a key,
// which Cursor.Step also accepts as a position in a list.
func ParsePath(text string) (Path, error) {
	if pointer, ok := strings.CutPrefix(text, "/"); ok {
		keys := strings.Split(pointer, "/")
		for i, key := range keys {
			keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
		}
		return PathOf(keys...), nil
	}
	var path Path
	for rest := text; rest != ""; {
		step, after, ok := cutStep(rest)
		if !ok {
			return nil, fmt.Errorf("%q is not a path: cannot read it from %q on", text, rest)
		}
		path, rest = append(path, step), strings.TrimPrefix(after, ".")
	}
	return path, nil
}

func cutStep(text string) (step Step, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		end := strings.IndexAny(text+".", ".[")
		return Key(text[:end]), text[end:], end > 0
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, _ := strconv.Unquote(quoted)
		rest, ok = strings.CutPrefix(inner[len(quoted):], "]")
		return Key(key), rest, ok
	}
	digits, rest, ok := strings.Cut(inner, "]")
	index, err := strconv.Atoi(digits)
	return Item(index), rest, ok && err == nil && index >= 0
}
