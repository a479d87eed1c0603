package process

import (
	"errors"
	"strings"
)

// SplitWords splits a command line at white space. Quotes of either kind keep a word together. Outside
// single quotes a backslash escapes a quote, a space or a backslash; other backslashes stay, for Windows paths.
func SplitWords(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(line) && strings.IndexByte(`"' \`, line[i+1]) >= 0:
			i++
			word.WriteByte(line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		default:
			word.WriteByte(c)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, errors.New("a quote is never closed")
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, nil
}
