package bundle

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

var errNotABundle = errors.New("this is not a support bundle; the doctor command makes one with --bundle FILE.tar.gz")

func damaged(cause error) error {
	return fmt.Errorf("the bundle is damaged (%w); copy it again, or make a new one", cause)
}

// Read reads a bundle into memory. It also takes one that a browser has
// decompressed, or that was unpacked and packed again.
func Read(r io.Reader) (*Bundle, error) { return read(r, MaxBytes) }

func read(r io.Reader, limit int64) (*Bundle, error) {
	files, err := unpack(r, limit)
	if err != nil {
		return nil, err
	}
	stored, err := readIndex(files[manifestFile])
	if err != nil {
		return nil, err
	}
	b := &Bundle{Manifest: stored.Manifest}
	for _, name := range stored.Files {
		data, held := files[name]
		if !held {
			return nil, damaged(fmt.Errorf("%q is missing", name))
		}
		delete(files, name)
		if err := b.load(name, data); err != nil {
			return nil, damaged(fmt.Errorf("%q: %w", name, err))
		}
	}
	return b, nil
}

func readIndex(data []byte) (*index, error) {
	if data == nil {
		return nil, errNotABundle
	}
	// The version comes first, since a newer manifest may have another shape.
	var version struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &version); err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", manifestFile, err))
	}
	if version.Format < 1 {
		return nil, errNotABundle
	}
	if version.Format > Format {
		return nil, fmt.Errorf("the bundle has format %d and this plugin reads up to %d; upgrade with `kubectl krew upgrade attune`", version.Format, Format)
	}
	var stored index
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", manifestFile, err))
	}
	return &stored, nil
}

func (b *Bundle) load(name string, data []byte) error {
	switch {
	case name == answersFile:
		return json.Unmarshal(data, &b.Answers)
	case name == findingsFile:
		return json.Unmarshal(data, &b.Findings)
	case path.Dir(name) != objectsDir:
		return nil
	}
	var objects list
	if err := json.Unmarshal(data, &objects); err != nil {
		return err
	}
	for _, item := range objects.Items {
		if err := b.add(item); err != nil {
			return err
		}
	}
	return nil
}

// unpack returns the archive's files by their names within the bundle. Nothing
// is written to disk, so no name can lead anywhere.
func unpack(r io.Reader, limit int64) (map[string][]byte, error) {
	plain, err := decompress(r)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: plain, N: limit + 1}
	files, err := untar(limited, limit)
	if err == nil {
		// The checksum is at the very end.
		if _, err = io.Copy(io.Discard, limited); err != nil {
			err = damaged(err)
		}
	}
	if limited.N <= 0 || errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("the bundle unpacks to more than %d MiB or %d files; make one per namespace with -n", limit>>20, maxFiles)
	}
	return files, err
}

func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	const tarMagicAt = 257
	head, err := buffered.Peek(tarMagicAt + len("ustar"))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(head, []byte{0x1f, 0x8b}):
		plain, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, damaged(err)
		}
		return plain, nil
	case err == nil && string(head[tarMagicAt:]) == "ustar":
		return buffered, nil
	default:
		return nil, errNotABundle
	}
}

var errTooLarge = errors.New("too large")

// untar counts the files' own sizes too, since a sparse file yields more than it
// takes from the stream.
func untar(r io.Reader, room int64) (map[string][]byte, error) {
	archive := tar.NewReader(r)
	files := map[string][]byte{}
	for range maxFiles {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, damaged(err)
		case header.Size > room:
			return nil, errTooLarge
		case header.Typeflag != tar.TypeReg || !strings.HasSuffix(header.Name, ".json"):
			continue
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, damaged(err)
		}
		room -= header.Size
		name := path.Base(header.Name)
		if path.Base(path.Dir(header.Name)) == objectsDir {
			name = objectsDir + "/" + name
		}
		files[name] = data
	}
	return nil, errTooLarge
}
