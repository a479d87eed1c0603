package params

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Source is where the value of a parameter came from.
type Source uint8

// The sources.
const (
	NoSource Source = iota
	FromDefault
	FromFlag
	FromFile
	FromInputs
)

const ssmPrefix = "AWS::SSM::Parameter::Value<"

// A Parameter is a declared parameter or a pseudo parameter, with its value if that is known.
type Parameter struct {
	Name string
	// Declaration is the parameter's entry in the template, and zero for a pseudo parameter.
	Declaration tree.Member
	// Type is the type of what Ref gives: for AWS::SSM::Parameter::Value<T> it is T.
	Type                  string
	IsList, IsSSM, Secret bool

	// Value is a string or a list of strings; nil if it is not known; or Failed if it was refused.
	Value *tree.Node
	// Text is the value as one string, before a list is split.
	Text string
	// Source says where the value came from, and Span gives the place, if that is in a file.
	Source Source
	Span   source.Span
	// Flag is the command line flag that would supply the value, if there is one.
	Flag string

	// Input names the open input that gives the value, or is "". IsPassed says that a parent stack makes the value
	// from its own open inputs. HasDefault is set for an open parameter whose default meets its constraints.
	Input                string
	IsPassed, HasDefault bool
	// Sample is set in place of Value if an open input has "any other value".
	Sample *tree.Node
	// Origin is the open input of the stack at the top whose text the parameter has, whatever that is; or nil.
	Origin *Parameter

	// GivenText is the text that it was given, even if that was refused or is a key of Parameter Store.
	GivenText string
	// allowed are the AllowedValues.
	allowed  []string
	patterns *pattern.Budget // shared by its set
	// offer is what it was bound to, and problems are those of its declaration and its value.
	offer    offer
	problems []*diag.Diagnostic
}

// IsPseudo reports whether the parameter is one of CloudFormation's own.
func (p *Parameter) IsPseudo() bool { return p.Declaration.Key == nil }

// IsNoEcho reports whether the template itself declares the parameter a secret.
func (p *Parameter) IsNoEcho() bool { return isNoEcho(p.Declaration.Value) }

// isNoEcho also accepts a misspelt key or value, so that a typing mistake shows no secret.
func isNoEcho(declaration *tree.Node) bool {
	value := declaration.Get("NoEcho")
	if value == nil {
		value = declaration.Get(diag.Closest("NoEcho", declaration.Keys()))
	}
	return value != nil && !strings.EqualFold(value.Text(), "false")
}

// From says in words where the value came from.
func (p *Parameter) From() string {
	from := [...]string{"", "its default", "-p", "a parameter file", "the inputs"}[p.Source]
	if p.IsSSM && p.Known() {
		return "Parameter Store at " + p.shownKey() + ", which is from " + from
	}
	return from
}

// shownKey is the parameter's key in Parameter Store, as a message may show it.
func (p *Parameter) shownKey() string {
	if p.Secret {
		return "KEY"
	}
	return p.GivenText
}

// SecretTexts returns each form in which a message may quote the value of a secret, also one that was refused.
func (p *Parameter) SecretTexts() []string {
	if !p.Secret {
		return nil
	}
	return slices.Concat([]string{p.Text, p.GivenText}, p.members(p.Text), p.members(p.GivenText))
}

// IsGiven reports whether the value, even if it was refused, comes from outside the template.
func (p *Parameter) IsGiven() bool {
	return p.Value != nil && (p.Source != FromDefault || p.IsSSM) && (p.Input == "" || p.IsPassed)
}

// Known reports whether the parameter has a usable value.
func (p *Parameter) Known() bool { return p.Value != nil && !p.Value.HasFailure() }

// Attribute returns an entry of the declaration, such as AllowedValues, or nil.
func (p *Parameter) Attribute(name string) *tree.Node { return p.Declaration.Value.Get(name) }

// Choices returns every value that Ref can give, or nil if they cannot be listed. The caller must not change them.
func (p *Parameter) Choices() []string {
	if p == nil || p.IsList || p.IsSSM {
		return nil
	}
	return p.allowed
}

// textOf returns a scalar of the declaration as a value. A Number keeps its digits.
func (p *Parameter) textOf(n *tree.Node) string {
	if p.isNumeric() {
		return n.Text()
	}
	return n.AsText()
}

func (p *Parameter) isNumeric() bool {
	return !p.IsSSM && (p.Type == "Number" || p.Type == "List<Number>")
}

// members returns the members of a list value, or else the value alone. An empty list has one empty member.
func (p *Parameter) members(text string) []string {
	if !p.IsList {
		return []string{text}
	}
	members := strings.Split(text, ",")
	for i, member := range members {
		members[i] = strings.TrimSpace(member)
	}
	return members
}

// ValueOf returns what Ref would give if the parameter held text.
func (p *Parameter) ValueOf(text string) *tree.Node {
	if p.Known() && text == p.Text { // this avoids splitting a long list again
		return p.Value
	}
	at := p.Declaration.Key.Origin()
	if !p.IsList {
		return tree.NewString(text, at)
	}
	var items []*tree.Node
	for _, member := range p.members(text) {
		items = append(items, tree.NewString(member, at))
	}
	return tree.NewList(items, at)
}
