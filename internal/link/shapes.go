package link

import (
	"index/suffixarray"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
)

// eachCovered visits each pair of a shape with holes and a different shape among the others that it covers:
// some text in place of each hole gives the other. It tries only the others that hold the rarest piece of the shape.
func eachCovered(shapes, others []string, visit func(shape, other string)) {
	shapes = lists.Filter(shapes, func(shape string) bool { return strings.Contains(shape, hole) })
	if len(shapes) == 0 {
		return
	}
	const edge = "\n"
	text, starts := []byte(edge), make([]int, len(others))
	for i, other := range others {
		starts[i], text = len(text)-1, append(append(text, other...), edge...)
	}
	index := suffixarray.New(text)
	for _, shape := range shapes {
		pieces := slices.DeleteFunc(strings.Split(edge+shape+edge, hole), func(p string) bool { return p == edge })
		var candidates []int
		for _, offset := range rarest(index, pieces) {
			next, _ := slices.BinarySearch(starts, offset+1)
			candidates = append(candidates, next-1)
		}
		for _, i := range lists.SortedSet(candidates) {
			if _, covers := lists.Between(others[i], strings.Split(shape, hole)); covers && others[i] != shape {
				visit(shape, others[i])
			}
		}
	}
}

// rarest returns where one of the pieces occurs. No other piece is much rarer.
func rarest(index *suffixarray.Index, pieces []string) []int {
	for most := 4; len(pieces) > 0; most *= 4 {
		for _, piece := range pieces {
			if offsets := index.Lookup([]byte(piece), most); len(offsets) < most {
				return offsets
			}
		}
	}
	return nil
}
