// Command generate writes the Grafana dashboards, in the classic JSON that file provisioning takes.
// It is a module of its own so that the daemon does not depend on Grafana's SDK.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate DIRECTORY")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(directory string) error {
	for _, page := range []page{predictions(), warnings(), learning(), health()} {
		built, err := page.build()
		if err != nil {
			return err
		}
		text, err := json.MarshalIndent(built, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(directory, page.name+".json"), append(text, '\n'), 0o644); err != nil {
			return err
		}
	}
	return nil
}
