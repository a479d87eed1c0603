package explain

// KnownMessages returns the text of each message in the table.
func KnownMessages() (texts []string) {
	for _, m := range messages {
		texts = append(texts, m.stem())
	}
	return texts
}

// MessagesIn returns the text, as the table has it, of each message that is found.
func MessagesIn(text string) (texts []string) {
	s := &search{patterns: newPatterns()}
	for _, m := range append(s.findMessages(text, true), s.findMessages(text, false)...) {
		texts = append(texts, m.stem())
	}
	return texts
}
