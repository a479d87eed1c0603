package jmespath

import (
	"fmt"
	"strings"
	"testing"
)

func repeat(times int, stage string) string { return "@" + strings.Repeat(" | "+stage, times) }

// eachOfMany runs an expression on 65,536 references to what start gives.
func eachOfMany(start, expression string) string {
	return start + " | [@] | " + repeat(16, "[@, @][]") + " | map(&" + expression + ", @)"
}

func TestExpensiveExpressionsAreRefused(t *testing.T) {
	const size, values, steps, depth = "64 MB", "1000000 values", "10000000 steps", "256 levels"
	doubled := "(" + repeat(19, "[@, @]") + ")"
	long := "[@] | " + repeat(17, "[@, @][]")
	var manyMembers string
	for i := range 2 * largeMap {
		manyMembers += fmt.Sprintf("k%d: @, ", i)
	}
	for _, c := range []struct{ name, expression, limit string }{
		{"list", repeat(40, "[@, @]"), size},
		{"map", repeat(40, "{a: @, b: @}"), size},
		{"join", repeat(40, "join('', [@, @])"), size},
		{"separator", repeat(40, "join(@, [@, @, @])"), size},
		{"flatten", repeat(40, "[@, @][]"), values},
		{"to_string", repeat(40, "to_string([@, @])"), steps},
		{"to_string of a tree", doubled + " | " + strings.Repeat("to_string(@) && ", 40) + "@", steps},
		{"escapes", "'\x01' | " + repeat(24, "join('', [@, @])") + " | to_string([@])", size},
		{"reverse", repeat(23, "join('', [@, @])") + " | " + repeat(40, "reverse(@)"), size},
		{"equal", "(" + repeat(40, "[@, @]") + ") == (" + repeat(40, "[@, @]") + ")", size},
		{"equal often", "[" + doubled + "," + doubled + "] | " + strings.Repeat("[0] == [1] && ", 40) + "@", steps},
		{"work with no result", strings.Repeat("[@, @] | [?", 40) + "!@" + strings.Repeat("]", 40), values},
		{"many values", eachOfMany("@", "length("+repeat(20, "[@]")+")"), values},
		{"many members", eachOfMany("@", "merge("+strings.Repeat("{a: @}, ", 50)+"{b: @})"), steps},
		{"sorting", long + " | " + repeat(40, "sort(@)"), steps},
		{"adding", "`1.5e-320` | " + long + " | [" + strings.Repeat("sum(@), ", 100) + "@]", steps},
		{"sorting numbers", "`[3,1.5,2,7,5,0.1,9,4]` | " + repeat(15, "[@, @][]") + " | " +
			repeat(40, "reverse(sort(@))"), steps},
		{"large maps", eachOfMany("@", "({"+manyMembers+"z: @} | z)"), steps},
		{"deep result", repeat(300, "[@]"), depth},
		{"deep expression", strings.Repeat("(", 10_000) + "@" + strings.Repeat(")", 10_000), depth},
		{"long chain", strings.Repeat("!", 100_000) + "@", "10000 tokens"},
		{"long text", strings.Repeat("a", 2<<20), "1 MB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := search(t, `"x"`, c.expression)
			if err == nil || !strings.HasSuffix(err.Error(), "the limit of "+c.limit) {
				t.Errorf("got %v, want the limit of %s", err, c.limit)
			}
		})
	}
}

func TestLargeUsefulWorkIsAllowed(t *testing.T) {
	result, err := records(t, 100_000).Search("sort_by(*, &size)[?size >= `10`].{id: name} | length(@)")
	if err != nil || result.Text() != "99990" {
		t.Errorf("got %s, %v", result.Text(), err)
	}
	if got, err := search(t, "1", strings.Repeat("!", maxTokens-1)+"@"); err != nil || got != "false" {
		t.Errorf("the longest chain: got %s, %v", got, err)
	}
}
