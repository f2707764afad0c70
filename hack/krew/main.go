// Command krew fills in the krew manifest from the archives of a release build.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"text/template"
)

type manifest struct {
	Version, Homepage, Downloads string
	Archives                     []archive
}

type archive struct{ Name, OS, Arch, SHA256 string }

var archiveName = regexp.MustCompile(`^kubectl-attune_(.+)_(\w+)_(\w+)\.(?:tar\.gz|zip)$`)

func main() {
	dist := flag.String("dist", "dist", "the folder that GoReleaser wrote")
	homepage := flag.String("homepage", "", "the project's URL, under which its releases are")
	flag.Parse()
	if err := fill(*dist, *homepage); err != nil {
		fmt.Fprintln(os.Stderr, "krew:", err)
		os.Exit(1)
	}
}

func fill(dist, homepage string) error {
	entries, err := os.ReadDir(dist)
	if err != nil {
		return err
	}
	m := manifest{Homepage: homepage}
	for _, entry := range entries {
		parts := archiveName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dist, entry.Name()))
		if err != nil {
			return err
		}
		sum := sha256.Sum256(data)
		m.Version = parts[1]
		m.Archives = append(m.Archives, archive{Name: entry.Name(), OS: parts[2], Arch: parts[3], SHA256: hex.EncodeToString(sum[:])})
	}
	if len(m.Archives) == 0 {
		return fmt.Errorf("%s holds no archive of the plugin; run make snapshot", dist)
	}
	m.Downloads = homepage + "/releases/download/v" + m.Version

	source, err := template.ParseFiles("krew/attune.yaml")
	if err != nil {
		return err
	}
	var filled bytes.Buffer
	if err := source.Execute(&filled, m); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dist, "attune.yaml"), filled.Bytes(), 0o600)
}
