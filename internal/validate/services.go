package validate

import (
	"net/netip"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file holds the demands of services that their schemas do not state, and that templates often break.

func (s *stack) checkServiceRules(r *resource) {
	s.checkSnapshots(r)
	properties, found := r.Step(tree.Key("Properties"))
	if !found || r.schema == nil || r.schema.FreeForm || lang.IsUnfinished(properties.Node) {
		return
	}
	isEC2, isTable := strings.HasPrefix(r.typeName, "AWS::EC2::"), strings.HasPrefix(r.typeName, "AWS::DynamoDB::")
	for _, member := range properties.Node.Members() {
		switch at := properties.Into(member); member.Name() {
		case "Tags":
			s.checkTags(at, r)
		case "KeySchema":
			if isTable {
				s.checkKeyTypes(at)
			}
		case "AttributeDefinitions":
			if isTable {
				s.checkKeyAttributes(properties, at)
			}
		case "QueueName":
			if r.typeName == "AWS::SQS::Queue" {
				s.checkQueueName(at, properties.Node.Get("FifoQueue"))
			}
		case "Role":
			if role := s.byID[at.Node.RefName()]; role != nil && role.typeName == "AWS::IAM::Role" && r.typeName == "AWS::Lambda::Function" {
				s.report(diag.Errorf(diag.PropertyValue, at.Node.Span(), "Role must be an ARN, and a Ref to a role gives its name").Helpf("write !GetAtt %s.Arn", role.id()).At(at))
			}
		case "CidrBlock", "CidrIp", "DestinationCidrBlock":
			if isEC2 {
				s.checkAddressBlock(at)
			}
		case "SecurityGroupIngress", "SecurityGroupEgress":
			for i := range at.Node.Items() {
				if block, found := at.Item(i).Step(tree.Key("CidrIp")); found {
					s.checkAddressBlock(block)
				}
			}
		}
	}
}

func (s *stack) checkSnapshots(r *resource) {
	if r.schema == nil || r.schema.MayHaveSnapshots() {
		return
	}
	for _, name := range []string{"DeletionPolicy", "UpdateReplacePolicy"} {
		if r.Node.Get(name).Text() != "Snapshot" {
			continue
		}
		at, _ := r.Step(tree.Key(name))
		d := diag.Errorf(diag.ResourceInvalid, at.Node.Span(), "%s has no snapshots", r.typeName).Helpf("use Retain").At(at)
		if name == "UpdateReplacePolicy" {
			d = d.AsWarning()
			d = d.Rewordf("%s, so a replacement deletes the old resource", d.Message())
		} else {
			d = d.AWS(diag.AWSNoSnapshots, r.typeName)
		}
		s.report(d)
	}
}

// isStrict reports whether a resource's service is known to refuse a repeated tag and a loosely written policy.
// Others may put up with them.
func (r *resource) isStrict() bool { return hasAnyPrefix(r.typeName, "AWS::IAM::", "AWS::S3::") }

func (s *stack) checkTags(tags tree.Cursor, r *resource) {
	const longestValue = 256
	seen := make(map[string]*tree.Node, len(tags.Node.Items()))
	for i, tag := range tags.Node.Items() {
		if value := tag.Get("Value"); value.IsFinal() && utf8.RuneCountInString(value.Text()) > longestValue {
			s.report(diag.Errorf(diag.PropertyValue, value.Span(), "the value of a tag may have at most %d characters", longestValue).At(tags.Item(i)))
		}
		key := tag.Get("Key")
		if key.IsScalar() && (key.Text() == "" || strings.HasPrefix(key.Text(), "aws:")) {
			s.report(diag.Errorf(diag.PropertyValue, key.Span(), "the key of a tag cannot be empty or start with aws:").At(tags.Item(i)))
		} else if first := seen[key.Text()]; first != nil {
			d := diag.Errorf(diag.PropertyValue, key.Span(), "there is already a tag with the key %s", diag.Quote(key.Text())).See(first.Span(), "the first one")
			if !r.isStrict() {
				d = d.AsWarning()
			}
			s.report(d.At(tags.Item(i)))
		} else if key.IsScalar() {
			seen[key.Text()] = key
		}
	}
}

func (s *stack) checkAddressBlock(at tree.Cursor) {
	if at.Node.IsFinal() && at.Node.Text() != "" && !isAddressBlock(at.Node.Text()) {
		s.report(diag.Errorf(diag.PropertyValue, at.Node.Span(), "%s is %s, which is not an address block like 10.0.0.0/16", at.Key.Text(), diag.Quote(at.Node.Text())).At(at))
	}
}

// isAddressBlock reports whether text is in CIDR notation. It lets leading zeros pass, which netip does not.
func isAddressBlock(text string) bool {
	parts := strings.Split(text, ".")
	for i, part := range parts {
		for len(part) > 1 && part[0] == '0' && part[1] != '/' {
			part = part[1:]
		}
		parts[i] = part
	}
	_, err := netip.ParsePrefix(strings.Join(parts, "."))
	return err == nil
}

func (s *stack) checkQueueName(at tree.Cursor, fifo *tree.Node) {
	const longestName = 80
	text := at.Node.AsText()
	stem, namedFIFO := strings.CutSuffix(text, ".fifo")
	switch isFIFO := strings.EqualFold(fifo.AsText(), "true"); {
	case !at.Node.IsFinal() || text == "":
	case !tree.IsName(stem, "-_") || len(text) > longestName:
		s.report(diag.Errorf(diag.PropertyValue, at.Node.Span(), "the queue name %s must be 1 to %d letters, digits, hyphens and underscores", diag.Quote(text), longestName).At(at))
	case isFIFO != namedFIFO && (fifo == nil || fifo.IsFinal()):
		s.report(diag.Errorf(diag.PropertyValue, at.Node.Span(), "a queue's name must end in .fifo if FifoQueue is true, and only then").At(at))
	}
}

func (s *stack) checkKeyTypes(keys tree.Cursor) {
	wanted := []string{"HASH", "RANGE"}
	for i, key := range keys.Node.Items() {
		if !key.IsData() || i == len(wanted) {
			return
		}
		if kind := key.Get("KeyType"); kind.IsFinal() && kind.Text() != wanted[i] {
			s.report(diag.Errorf(diag.PropertyValue, kind.Span(), "a table's first key must be HASH, and its second RANGE").At(keys.Item(i)))
		}
	}
}

// checkKeyAttributes checks that a DynamoDB table defines exactly the attributes that its keys use.
func (s *stack) checkKeyAttributes(properties, definitions tree.Cursor) {
	keySchemas := []*tree.Node{properties.Node.Get("KeySchema")}
	for _, indexes := range properties.Node.Members() {
		if !strings.HasSuffix(indexes.Name(), "Indexes") {
			continue
		}
		if indexes.Value.Kind() != tree.List {
			return
		}
		for _, index := range indexes.Value.Items() {
			keySchemas = append(keySchemas, index.Get("KeySchema")) // a new kind of index without one stops the check
		}
	}
	used, defined := attributeNames(keySchemas...), attributeNames(definitions.Node)
	if used == nil || defined == nil {
		return
	}
	report := func(name *tree.Node, format string) {
		s.report(diag.Errorf(diag.PropertyValue, name.Span(), format, diag.Quote(name.Text())).At(definitions))
	}
	isUsed, isDefined, complete := map[string]bool{}, map[string]bool{}, true
	for _, name := range defined {
		if isDefined[name.Text()] {
			report(name, "the attribute %s is defined twice")
		}
		isDefined[name.Text()] = true
	}
	for _, name := range used {
		isUsed[name.Text()] = true
		if !isDefined[name.Text()] {
			complete = false
			report(name, "the key %s is not among the table's AttributeDefinitions")
		}
	}
	for _, name := range defined {
		if complete && !isUsed[name.Text()] {
			report(name, "no key of the table or of an index uses the attribute %s, so DynamoDB refuses its definition")
		}
	}
}

// attributeNames returns the AttributeName of each item of the lists, or nil unless all are known.
func attributeNames(lists ...*tree.Node) (names []*tree.Node) {
	for _, list := range lists {
		if list.Kind() != tree.List {
			return nil
		}
		for _, item := range list.Items() {
			names = append(names, item.Get("AttributeName"))
			if !item.Get("AttributeName").IsFinal() {
				return nil
			}
		}
	}
	return names
}
