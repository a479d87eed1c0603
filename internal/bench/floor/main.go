// Command floor only parses a file with yaml.v3. The benchmarks compare cfnx with it.
package main

import (
	"log"
	"os"

	"gopkg.in/yaml.v3"
)

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = yaml.Unmarshal(data, new(yaml.Node))
	}
	if err != nil {
		log.Fatal(err)
	}
}
