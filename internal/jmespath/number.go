package jmespath

import (
	"cmp"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// A decimal is a number in a form that compares exactly: sign × 0.digits × 10^exponent, where the
// digits neither start nor end with 0. The zero decimal is 0.
type decimal struct {
	sign     int
	exponent int64
	digits   string
}

func (b *budget) decimal(number *tree.Node) decimal {
	b.spend(2 + len(number.Text())/4)
	mantissa, negative := strings.CutPrefix(number.Text(), "-")
	d := decimal{sign: 1}
	if negative {
		d.sign = -1
	}
	if at := strings.IndexAny(mantissa, "eE"); at >= 0 {
		d.exponent, _ = strconv.ParseInt(mantissa[at+1:], 10, 62) // It stops at 62 bits, so adding cannot overflow.
		mantissa = mantissa[:at]
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	if significant == "" {
		return decimal{}
	}
	d.exponent += int64(len(significant) - len(fraction))
	d.digits = strings.TrimRight(significant, "0")
	return d
}

// compare returns -1, 0 or 1.
func (d decimal) compare(other decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.exponent, other.exponent), strings.Compare(d.digits, other.digits))
}

func isInteger(number *tree.Node) bool { return !strings.ContainsAny(number.Text(), ".eE") }

// float returns the nearest float, which may be infinite, and whether the text is a number in range.
func (c *call) float(n *tree.Node) (float64, bool) {
	// At worst, parsing takes time in proportion to the exponent: 1e-320 is hundreds of times slower than 1.
	exponent := c.decimal(n).exponent
	c.spend(len(n.Text()) + 4*int(min(max(exponent, -exponent), 400)))
	value, err := strconv.ParseFloat(n.Text(), 64)
	return value, err == nil
}

func (c *call) newFloat(value float64) *tree.Node {
	if value == 0 {
		return c.newNumber("0") // never -0
	}
	c.spend(8)
	text, err := json.Marshal(value)
	if err != nil {
		return c.failf("meets a number that is too large to compute with")
	}
	return c.newNumber(string(text))
}

func (c *call) abs() *tree.Node {
	if magnitude, negative := strings.CutPrefix(c.args[0].Text(), "-"); negative {
		return c.newNumber(magnitude)
	}
	return c.args[0]
}

func rounding(round func(float64) float64) func(*call) *tree.Node {
	return func(c *call) *tree.Node {
		if c.read(c.args[0]) && isInteger(c.args[0]) {
			return c.args[0]
		}
		value, _ := c.float(c.args[0])
		return c.newFloat(round(value))
	}
}

// floatSum adds the first argument's items, and reports whether all are integers within a float's range.
func (c *call) floatSum() (sum float64, integers bool) {
	integers = true
	for _, item := range c.args[0].Items() {
		if c.err != nil {
			return 0, false
		}
		value, inRange := c.float(item)
		sum, integers = sum+value, integers && inRange && isInteger(item)
	}
	return sum, integers
}

// sum is exact for integers.
func (c *call) sum() *tree.Node {
	if sum, integers := c.floatSum(); !integers {
		return c.newFloat(sum)
	}
	var sum, term big.Int
	for _, item := range c.args[0].Items() {
		term.SetString(item.Text(), 10)
		sum.Add(&sum, &term)
	}
	return c.newNumber(sum.String())
}

func (c *call) avg() *tree.Node {
	if c.args[0].Len() == 0 {
		return c.null
	}
	sum, _ := c.floatSum()
	return c.newFloat(sum / float64(c.args[0].Len()))
}

// toNumber keeps the digits of a string, dropping only what JSON forbids: +007 is 7, and .50 is 0.50.
func (c *call) toNumber() *tree.Node {
	subject := c.args[0]
	if subject.Kind() == tree.Number {
		return subject
	}
	if subject.Kind() != tree.String || !c.read(subject) || strings.Trim(subject.Text(), digits+"+-.eE") != "" {
		return c.null
	}
	if _, ok := c.float(subject); !ok {
		return c.null
	}
	sign, text := "", strings.TrimPrefix(subject.Text(), "+")
	if text[0] == '-' {
		sign, text = "-", text[1:]
	}
	rest := strings.TrimLeft(text, digits)
	whole := cmp.Or(strings.TrimLeft(text[:len(text)-len(rest)], "0"), "0")
	if fraction, ok := strings.CutPrefix(rest, "."); ok && (fraction == "" || !isDigit(fraction[0])) {
		rest = fraction
	}
	return c.newNumber(sign + whole + rest)
}
