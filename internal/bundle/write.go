package bundle

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// The limits on what is written and read.
const (
	// MaxBytes bounds a bundle's unpacked size.
	MaxBytes = 512 << 20
	maxFiles = 1000
)

// The layout of the archive.
const (
	root         = "attune-bundle/"
	manifestFile = "manifest.json"
	answersFile  = "answers.json"
	findingsFile = "findings.json"
	objectsDir   = "objects"
)

// index is the manifest as stored. It names the other files, so that the loss of
// one is noticed.
type index struct {
	Manifest

	Files []string `json:"files"`
}

// Write writes the bundle as a gzipped tar archive.
func (b *Bundle) Write(w io.Writer) error { return b.write(w, MaxBytes) }

func (b *Bundle) write(w io.Writer, limit int) error {
	files, err := b.files()
	if err != nil {
		return err
	}
	// Each file costs a header and up to a block of padding; two blocks end the archive.
	const overhead = 1024
	total := overhead
	for _, data := range files {
		total += len(data) + overhead
	}
	if total > limit {
		return fmt.Errorf("the bundle would unpack to more than %d MiB; make one per namespace with -n", limit>>20)
	}
	packed := gzip.NewWriter(w)
	archive := tar.NewWriter(packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: root + name, Mode: 0o600, Size: int64(len(files[name])), ModTime: b.CreatedAt}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), packed.Close())
}

func (b *Bundle) files() (map[string][]byte, error) {
	files := map[string][]byte{}
	var failures []error
	keep := func(data []byte, err error) []byte {
		failures = append(failures, err)
		return append(data, '\n')
	}
	for kind, objects := range b.objects {
		all := list{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind + "List"}
		for _, key := range sortedKeys(objects) {
			all.Items = append(all.Items, objects[key].data)
		}
		name := strings.ToLower(strings.TrimSuffix(kind.Kind+"."+kind.Version+"."+kind.Group, "."))
		files[objectsDir+"/"+name+".json"] = keep(json.Marshal(all))
	}
	files[answersFile] = keep(json.MarshalIndent(b.Answers, "", "  "))
	files[findingsFile] = keep(json.MarshalIndent(b.Findings, "", "  "))
	files[manifestFile] = keep(json.MarshalIndent(index{b.Manifest, slices.Sorted(maps.Keys(files))}, "", "  "))
	return files, errors.Join(failures...)
}
