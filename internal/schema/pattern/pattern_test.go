package pattern

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/testkit"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

func TestRejects(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	for _, c := range []struct {
		pattern   string
		good, bad []string
	}{
		{`[a-z]+`, []string{"1a2"}, []string{"", "12"}},
		{`^\w{2,3}$`, []string{"ab", "abc", "ab\n"}, []string{"a", "abcd", "ab\n\n"}},
		{`^[\p{L}\p{Z}]*$`, []string{"", "é ü 世"}, []string{"é1"}},
		{`^[\u0020-\u007E]+$`, []string{"a ~"}, []string{"é"}},
		{`^[a\uD800\uDC00-\uDBFF\uDFFF]$`, []string{"a", "😀"}, []string{"é"}},
		{`^\p{Alnum}[\p{Alpha}-]\P{Digit}$`, []string{"1-x"}, []string{"-ax", "1a1"}},
		{`^(?!aws:).+$`, []string{"team"}, []string{"aws:x"}},
		{`^(?=.*\d)\w+$`, []string{"a1"}, []string{"ab"}},
		{`^[a-z-]+(?<!-)$`, []string{"a-b"}, []string{"a-"}},
		{`(?<=^a)b`, []string{"ab"}, []string{"cab"}},
		{`^a{1,2048}$`, []string{long[:2000]}, []string{"", "b"}},
		{`^(b|^){2}$`, []string{"b"}, []string{"bbb"}},
		{`^(?i)abc\Z`, []string{"aBC"}, []string{"abcd"}},
		{`^([a-z]+-?)*$`, []string{"ab-cd"}, []string{long[:60] + "!"}},
		{`^(a|bc)*$`, []string{long, long + "\n"}, []string{long + "b"}},
		{`^(a)\1$`, []string{"aa"}, []string{"b", "ab"}},
		{`^a++b$`, []string{"aab", "aa"}, nil}, // possessive quantifiers are not supported, so nothing is rejected
		{`^(?=.{1,4096}$)a+$`, []string{long[:4096]}, []string{long[:4097]}},
		{`^[\--/]{2}$`, []string{"./"}, []string{"a/"}},
		{`^\<a\>{1}\Q[$\E$`, []string{"<a>[$"}, []string{"<a>["}},
		{`^(?:^a$)\z`, []string{"a"}, []string{"a\n"}},
		// Backtracking takes too long on this one, so the linear engine answers.
		{`^([a-z]+-?){1,9}$`, []string{"ab-cd"}, []string{long[:200] + "!", "!"}},
		// These are not supported, or take too long, so nothing is rejected.
		{`^[a-z&&[^b]]$`, []string{"1"}, nil},
		{`^a\h{1}$`, []string{"a "}, nil},
		{`^a{,3}$`, []string{"a"}, nil},
		{`(\`, []string{"a"}, nil},
		{`^(?!x)(a+)+$`, []string{long[:60] + "!"}, nil},
	} {
		for _, text := range c.good {
			if Rejects(c.pattern, text) {
				t.Errorf("%s rejects %.40q", c.pattern, text)
			}
		}
		for _, text := range c.bad {
			if !Rejects(c.pattern, text) {
				t.Errorf("%s accepts %.40q", c.pattern, text)
			}
		}
	}
}

func drawPattern(t *rapid.T, depth int) string {
	if depth == 0 {
		atoms := []string{"a", "b", "é", "ab", ".", "[ab]", "[^a]", "^", "$", `\b`, `\B`, ""}
		return rapid.SampledFrom(atoms).Draw(t, "atom")
	}
	left := drawPattern(t, depth-1)
	operators := []string{"", "", "|", "*", "+", "?", "*?", "{2}", "{1,2}", "{2,}"}
	switch join := rapid.SampledFrom(operators).Draw(t, "operator"); join {
	case "", "|":
		return "(?:" + left + join + drawPattern(t, depth-1) + ")"
	default:
		return "(" + left + ")" + join
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := drawPattern(t, rapid.IntRange(0, 4).Draw(t, "depth"))
		for _, pattern := range []string{body, "^" + body + "$", "^(" + body + "){1}$"} {
			reference := regexp.MustCompile(pattern)
			for range 10 {
				text := rapid.StringOfN(rapid.RuneFrom([]rune("aabé ")), 0, 6, -1).Draw(t, "text")
				if Rejects(pattern, text) == reference.MatchString(text) {
					t.Fatalf("%s on %q: regexp says match = %v", pattern, text, reference.MatchString(text))
				}
			}
		}
	})
}

func TestCacheIsBounded(t *testing.T) {
	const maxEntries = maxCacheSize/entryOverhead + 1
	for i := range 2 * maxEntries {
		if number := strconv.Itoa(i); Rejects(number, number) || len(cache.expressions) > maxEntries {
			t.Fatalf("pattern %d fails, with %d patterns in the cache", i, len(cache.expressions))
		}
	}
}

const tagKey = `^[\p{L}\p{Z}\p{N}_.:/=+\-@]{1,128}$`

func BenchmarkFirstUse(b *testing.B) {
	b.Run("regexp2", func(b *testing.B) {
		for b.Loop() {
			compileBacktracking(tagKey)
		}
	})
	b.Run("regexp", func(b *testing.B) {
		for b.Loop() {
			compileLinear(tagKey)
		}
	})
}

func BenchmarkRejects(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Rejects(tagKey, "cost-centre/platform")
	}
}
