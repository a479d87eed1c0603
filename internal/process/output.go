package process

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

const (
	// minKeptBytes is how much of a program's output is kept at least.
	minKeptBytes = 1 << 20
	// droppedNote replaces the output before that.
	droppedNote = "...\n"
)

// An output is the pipe to which a process prints. It keeps only the end of what it gets.
type output struct {
	reader, writer *os.File
	// take writes the marker to the pipe. When drain reads it, drain has read everything that was printed before.
	marker []byte
	taken  chan string
}

func newOutput() (*output, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	marker := fmt.Appendf(nil, "\x00%016x\x00", rand.Uint64())
	o := &output{reader: reader, writer: writer, marker: marker, taken: make(chan string, 1)}
	go o.drain()
	return o, nil
}

func (o *output) drain() {
	defer close(o.taken)
	var kept []byte
	midLine := false
	for chunk := make([]byte, 32<<10); ; {
		n, err := o.reader.Read(chunk)
		if err != nil {
			return
		}
		from := max(0, len(kept)-len(o.marker))
		kept = append(kept, chunk[:n]...)
		if at := bytes.Index(kept[from:], o.marker); at >= 0 {
			printed := string(kept[:from+at])
			if midLine { // Drop the rest of the cut line too, because the end of a secret would not be masked.
				_, rest, _ := strings.Cut(printed, "\n")
				printed = droppedNote + rest
			}
			o.taken <- printed
			kept = append(kept[:0], kept[from+at+len(o.marker):]...)
			midLine = false
		}
		if len(kept) > 2*minKeptBytes {
			kept = append(kept[:0], kept[len(kept)-minKeptBytes:]...)
			midLine = true
		}
	}
}

// take returns the last lines that were printed since it was last called.
func (o *output) take() string {
	if _, err := o.writer.Write(o.marker); err != nil {
		return ""
	}
	return strings.TrimRight(<-o.taken, "\r\n")
}

func (o *output) close() {
	o.writer.Close()
	o.reader.Close()
}
