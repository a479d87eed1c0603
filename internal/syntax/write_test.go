package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestASectionInHalvesIsWrittenAsAWholeOneIs(t *testing.T) {
	// A text that ends in a blank line takes the place of the blank line after its entry.
	for _, entry := range []string{"{Text: plain}", `{Text: "a\nb\n\n"}`, "!Not [!Condition Other]"} {
		var text strings.Builder
		for _, section := range []string{"Conditions", "Resources", "Outputs"} {
			fmt.Fprintf(&text, "%s:\n", section)
			for i := range minInHalves + 1 {
				fmt.Fprintf(&text, "  Entry%d: %s\n", i, entry)
			}
		}
		root := Read(source.NewFile("t.yaml", text.String()), Template, &diag.Collector{})
		whole := Layout{Comment: func(_, _ *tree.Node) []string { return nil }}
		if got, want := Text(root, Layout{}), Text(root, whole); got != want {
			t.Errorf("the text differs for entries like %s", entry)
		}
	}
}
