// Command which prints the path of each named outside program, installing it if needed.
package main

import (
	"context"
	"fmt"
	"os"

	"attune.io/attune/test/sandbox/programs"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./hack/which PROGRAM...")
		os.Exit(2)
	}
	for _, name := range os.Args[1:] {
		path, err := programs.Path(context.Background(), programs.Program(name))
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
