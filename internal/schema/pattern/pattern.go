// Package pattern matches the regular expressions of resource schemas and of AllowedPattern, which are written
// for Java.
//
// It uses two engines. Go's regexp matches in linear time, but has no lookaround or back references, and is slow
// to compile a count such as {1,256}. regexp2 has neither problem, but it backtracks and so needs a time limit.
package pattern

import (
	"errors"
	"hash/maphash"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/cfnx/cfnx/internal/limit"
)

const (
	timeLimit, sharedTime = 100 * time.Millisecond, 400 * time.Millisecond // for one match, and for a Budget
	// A pattern of cheapSize may match any text. Compiling one costs about as much as matching a shortText.
	cheapSize, shortText = 100, 200
	// maxLength bounds the work of reading a pattern.
	maxLength = 50_000
	// Users write patterns too, so the cache is emptied when it grows past maxCacheSize.
	// An entry counts as the length of its pattern plus entryOverhead.
	maxCacheSize  = 1 << 20
	entryOverhead = 768
)

// Rejects reports whether text certainly has no match of pattern. It returns false if the pattern is not
// supported, or if no engine can answer in time. It is safe for concurrent use.
func Rejects(pattern, text string) bool {
	e, hash := cached(pattern), maphash.String(seed, text)
	slot := &e.accepted[hash%uint64(len(e.accepted))]
	if slot.Load() == hash {
		return false
	}
	rejected, _ := new(Budget).judge(e, pattern, text)
	if !rejected {
		slot.Store(hash)
	}
	return rejected
}

// A Budget is the time that some patterns share. Unanswered counts the texts that have passed unchecked.
type Budget struct{ spent, Unanswered atomic.Int64 }

// Judge is Rejects while there is time left. It also reports whether the work is past limit.PatternSteps.
func (b *Budget) Judge(pattern, text string) (rejected, isPastLimit bool) {
	return b.judge(cached(pattern), pattern, text)
}

func (b *Budget) judge(e *expression, pattern, text string) (rejected, isPastLimit bool) {
	if time.Duration(b.spent.Load()) >= sharedTime {
		b.Unanswered.Add(1)
		return false, false
	}
	start, cost := time.Now(), int64(0)
	defer func() { b.spent.Add(max(cost, int64(time.Since(start)))) }()
	isCheap := func() bool {
		return e.size() <= max(cheapSize, limit.PatternSteps/max(len(text), shortText))
	}
	// Braces mark what Go compiles slowly. Java's $ also matches before a final line break, and only regexp2
	// can do that exactly.
	useBacktracking := strings.Contains(pattern, "{") || strings.HasSuffix(text, "\n") ||
		!isCheap() || e.linear() == nil
	if useBacktracking && len(pattern) <= maxLength && e.backtracking() != nil && e.wasted.Load() == 0 {
		found, err := e.backtracking().MatchString(text)
		if err == nil {
			return !found, false
		}
		e.wasted.Store(int64(time.Since(start))) // a match fails only by taking too long
	}
	if !isCheap() {
		return false, true
	} else if e.linear() == nil {
		b.Unanswered.Add(1)
		cost = e.wasted.Load() // as much as the first time, so that each budget ends at the same pattern
	}
	return e.linear() != nil && !e.linear().MatchString(text), false
}

// sizeOf estimates how many instructions Go makes of a pattern.
func sizeOf(pattern string) int {
	if len(pattern) > maxLength {
		return limit.PatternSteps
	} else if len(pattern) <= cheapSize && !strings.Contains(pattern, "{") { // only a counted repeat multiplies it
		return len(pattern)
	}
	var count func(*syntax.Regexp) int
	count = func(re *syntax.Regexp) int {
		size := 1
		if re.Op == syntax.OpLiteral {
			size = len(re.Rune)
		}
		for _, part := range re.Sub {
			size += count(part)
		}
		return min(size*max(1, re.Min, re.Max), limit.PatternSteps)
	}
	source, _ := Translate(pattern, nil)
	if parsed, err := syntax.Parse(source, syntax.Perl); err == nil {
		return count(parsed)
	} else if fault, ok := errors.AsType[*syntax.Error](err); ok && fault.Code == syntax.ErrLarge {
		return limit.PatternSteps
	}
	return 0
}

// An expression compiles its pattern for each engine on first use, and gives nil if the engine does not support it.
type expression struct {
	size         func() int
	linear       func() *regexp.Regexp
	backtracking func() *regexp2.Regexp
	// wasted is the duration of a match that timed out. It turns backtracking off, so that this happens only once.
	wasted atomic.Int64
	// accepted has the hashes of some texts that have passed. Loops, trials and environments repeat many of them.
	accepted [64]atomic.Uint64
}

var seed = maphash.MakeSeed()

var cache struct {
	sync.Mutex
	expressions map[string]*expression
	size        int
}

func cached(pattern string) *expression {
	cache.Lock()
	defer cache.Unlock()
	if cache.expressions[pattern] == nil {
		if cache.expressions == nil || cache.size > maxCacheSize {
			cache.expressions, cache.size = map[string]*expression{}, 0
		}
		cache.size += len(pattern) + entryOverhead
		cache.expressions[pattern] = &expression{
			size:         sync.OnceValue(func() int { return sizeOf(pattern) }),
			linear:       sync.OnceValue(func() *regexp.Regexp { return compileLinear(pattern) }),
			backtracking: sync.OnceValue(func() *regexp2.Regexp { return compileBacktracking(pattern) }),
		}
	}
	return cache.expressions[pattern]
}

func compileLinear(pattern string) (re *regexp.Regexp) {
	if source, ok := Translate(pattern, map[string]string{"$": `(?:\n?$)`}); ok {
		// Without an anchor at the end, the shortest match answers the question sooner.
		if !strings.Contains(source, "$") && !strings.Contains(source, `\z`) {
			source = "(?U)" + source
		}
		re, _ = regexp.Compile(source)
	}
	return re
}

func compileBacktracking(pattern string) *regexp2.Regexp {
	// regexp2's own word boundary counts letters outside ASCII, and Go's does not.
	const boundary = `(?<=\w)(?!\w)|(?<!\w)(?=\w)`
	anchors := map[string]string{"$": `(?:$|(?=\n\z))`, `\b`: "(?:" + boundary + ")", `\B`: "(?!" + boundary + ")"}
	source, ok := Translate(pattern, anchors)
	re, err := regexp2.Compile(source, regexp2.RE2)
	if !ok || err != nil {
		return nil
	}
	re.MatchTimeout = timeLimit
	return re
}
