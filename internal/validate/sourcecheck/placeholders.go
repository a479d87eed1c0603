package sourcecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// firstPlaceholder returns the first placeholder that names a loop identifier and starts with one of the signs.
func (i inspector) firstPlaceholder(text, signs string) string {
	for text != "" && len(i.identifiers) > 0 {
		var placeholder string
		_, placeholder, text = lang.CutPlaceholder(text)
		if strings.IndexAny(placeholder, signs) == 0 &&
			slices.Contains(i.identifiers, lang.PlaceholderName(placeholder)) {
			return placeholder
		}
	}
	return ""
}

const strippedNameAdvice = "look the stripped name up in Mappings, or loop over alphanumeric names"

func (i inspector) placeholders(n *tree.Node, where, advice string) {
	placeholder := i.firstPlaceholder(n.Text(), "$&")
	if placeholder == "" {
		return
	}
	if placeholder[0] == '&' {
		advice = "&{} works only in the loop's own keys; " + strippedNameAdvice
	} else if i.around&inReference != 0 {
		advice = fmt.Sprintf("compute the name, as in Ref: !Sub %[1]q or !GetAtt [!Sub %[1]q, Arn]", n.Text())
	}
	if i.around&inReference != 0 {
		i.leftInName(n, placeholder, advice)
	} else {
		i.leftInText(n, placeholder, where, advice)
	}
}

func (i inspector) subText(text *tree.Node) {
	switch placeholder := i.firstPlaceholder(text.Text(), "&"); {
	case placeholder == "":
	case i.around&inName != 0:
		i.leftInName(text, placeholder, strippedNameAdvice)
	default:
		i.leftInText(text, placeholder, "an Fn::Sub", "&{} works only in the loop's own keys; "+
			"write $"+placeholder[1:]+", or look the stripped name up in Mappings")
	}
}

// attributesOfIdentifiers warns of !GetAtt Item.Arn and ${Item.Arn}, where the identifier is not replaced.
func (i inspector) attributesOfIdentifiers(function *tree.Node) {
	for reference := range function.References() {
		if name := reference.Name; reference.Attribute != "" && slices.Contains(i.identifiers, name) {
			d := diag.Warningf(diag.PlaceholderLeft, function.Span(),
				"the identifier %s stays as it is in %[1]s.%s", name, reference.Attribute)
			i.report(d.Helpf("write !GetAtt [!Ref %s, %s]", name, reference.Attribute))
		}
	}
}

func (i inspector) leftInText(n *tree.Node, placeholder, where, advice string) {
	i.report(diag.Warningf(diag.PlaceholderLeft, n.Span().Narrow(placeholder),
		"%s stays as it is in %s", placeholder, where).Helpf("%s", advice).NeedingSub(placeholder[0] == '$'))
}

func (i inspector) leftInName(n *tree.Node, placeholder, advice string) {
	d := diag.Warningf(diag.PlaceholderInName, n.Span().Narrow(placeholder),
		"cfnx fills in %s here, but CloudFormation leaves it, so the name refers to nothing", placeholder)
	d = d.Helpf("%s", advice).NeedingSub(placeholder[0] == '$')
	i.reportBug(d.Blocking(true).AWS(diag.AWSUnresolved, n.Text(), i.section))
}
