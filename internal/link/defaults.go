package link

import "slices"

// complete adds what only the defaults of the open inputs show: the default form of each name, and the offers, uses
// and children that need a value to exist. The receiver was read with those inputs unknown, and usual with defaults.
func (s *Stack) complete(usual *Stack) {
	s.completeNames(usual)
	s.completeChildren(usual)
	s.IsPartial, s.IsGuess = s.IsPartial || usual.IsPartial, s.IsGuess && usual.IsGuess
	if s.waits == nil {
		s.waits = usual.waits
	}
	for id, earlier := range usual.waits {
		if s.waits[id] == nil {
			s.waits[id] = earlier
		}
	}
}

func (s *Stack) completeNames(usual *Stack) {
	type key struct {
		entry, file string
		start       uint32
	}
	keyOf := func(at Site) key { return key{at.Entry(), at.Span.FileName(), at.Span.Start} }
	names := map[key][]*Name{}
	for _, o := range s.Offers {
		names[keyOf(o.Site)] = []*Name{&o.Name}
	}
	for _, u := range s.Uses {
		names[keyOf(u.Site)] = []*Name{&u.Name, &u.StackName}
	}
	isNew := func(at *Site, usualNames ...Name) bool {
		own := names[keyOf(*at)]
		for i := range min(len(own), len(usualNames)) {
			own[i].byDefault = usualNames[i].shape
		}
		at.Stack, at.IsConditional = s, true
		return own == nil
	}
	for _, o := range usual.Offers {
		if isNew(&o.Site, o.Name) {
			s.Offers = append(s.Offers, o)
		}
	}
	for _, u := range usual.Uses {
		if isNew(&u.Site, u.Name, u.StackName) {
			s.Uses = append(s.Uses, u)
		}
	}
}

func (s *Stack) completeChildren(usual *Stack) {
	children, isFollowed, isSettled := map[identity]*Stack{}, map[string]bool{}, map[string]bool{"": true}
	for _, child := range s.Children {
		children[child.id], isFollowed[child.Resource] = child, true
	}
	for _, child := range usual.Children {
		if children[child.id] == nil {
			added := &Stack{Resource: child.Resource, IsStackSet: child.IsStackSet, IsGuess: child.IsGuess}
			added.IsConditional, isSettled[child.Resource] = true, true
			children[child.id] = s.adopt(added, child.Deployment)
		}
		children[child.id].complete(child)
	}
	// A gap counts if neither expansion gets past it. The reason that the defaults give says more.
	var gaps []Gap
	for _, gap := range usual.Gaps {
		if !isFollowed[gap.Resource] {
			gaps, isSettled[gap.Resource] = append(gaps, gap), true
		}
	}
	s.Gaps = slices.Concat(gaps, slices.DeleteFunc(s.Gaps, func(gap Gap) bool { return isSettled[gap.Resource] }))
}
