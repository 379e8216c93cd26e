package stl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token's kind is one of these, or the usual spelling of an operator.
const (
	numberToken = "a number"
	nameToken   = "a name"
	endToken    = "the end"
)

type token struct {
	kind, text string
	value      float64
	column     int
}

func (t token) String() string {
	if t.kind == endToken {
		return "the formula's end"
	}
	return strconv.Quote(t.text)
}

// spellings maps each way of writing an operator to the first of its group.
var spellings = func() map[string]string {
	kinds := map[string]string{}
	for _, group := range []string{
		"always G globally alw [] □ ◻ ☐", "eventually F finally ev <> ◇ ◊ ♢ ⋄", "until U",
		"not ! ~ ¬", `and && & /\ ∧`, `or || \/ ∨`, "implies -> => --> ==> → ⇒ ⟹", "true ⊤", "false ⊥", "inf infinity ∞",
		"<", ">", "<= ≤ ⩽", ">= ≥ ⩾", "== =", "!= ~= ≠", "+", "- − –", "* × ·", "/ ÷", "^ **", "(", ")", "[", "]", ",", ":", "|",
	} {
		words := strings.Fields(group)
		for _, word := range words {
			kinds[word] = words[0]
		}
	}
	return kinds
}()

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	wordPattern   = regexp.MustCompile(`^[\pL_][\pL\pN_.]*`)
	quotedPattern = regexp.MustCompile("^(\"[^\"]+\"|'[^']+'|`[^`]+`)")
)

func scan(text string) ([]token, error) {
	var tokens []token
	column := 1
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		// An underscore before a window, as in G_[0,5], is only a subscript.
		if !unicode.IsSpace(first) && !strings.HasPrefix(text, "_[") {
			next, problem := scanToken(text)
			if problem != "" {
				return nil, &Error{column, problem}
			}
			next.column, size = column, len(next.text)
			tokens = append(tokens, next)
		}
		column, text = column+utf8.RuneCountInString(text[:size]), text[size:]
	}
	return append(tokens, token{kind: endToken, column: column}), nil
}

func scanToken(text string) (next token, problem string) {
	if digits := numberPattern.FindString(text); digits != "" {
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return next, "the number is too large"
		}
		return token{kind: numberToken, text: digits, value: value}, ""
	}
	if quoted := quotedPattern.FindString(text); quoted != "" {
		return token{kind: nameToken, text: quoted}, ""
	}
	if word := wordPattern.FindString(text); word != "" {
		if strings.HasPrefix(text[len(word)-1:], "_[") {
			word = word[:len(word)-1]
		}
		key := word
		if len(word) > 1 {
			key = strings.ToLower(word)
		}
		if kind, reserved := spellings[key]; reserved {
			return token{kind: kind, text: word}, ""
		}
		return token{kind: nameToken, text: word}, ""
	}
	const longestSymbol = 3
	for size := min(longestSymbol, len(text)); size > 0; size-- {
		if kind, known := spellings[text[:size]]; known {
			return token{kind: kind, text: text[:size]}, ""
		}
	}
	first, _ := utf8.DecodeRuneInString(text)
	if strings.ContainsRune("\"'`", first) {
		return next, "this quote is not closed around a name"
	}
	return next, fmt.Sprintf("%q has no meaning in a formula", first)
}

// name returns the token's text without quotes.
func (t token) name() string {
	if quotedPattern.MatchString(t.text) {
		return t.text[1 : len(t.text)-1]
	}
	return t.text
}
