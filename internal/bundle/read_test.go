package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// repack returns a plain tar archive of a bundle's files, after an edit.
func repack(t testing.TB, file []byte, prefix string, edit func(map[string][]byte)) []byte {
	t.Helper()
	files, err := unpack(bytes.NewReader(file), MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	edit(files)
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for name, data := range files {
		if err := archive.WriteHeader(&tar.Header{Name: prefix + name, Size: int64(len(data))}); err != nil {
			t.Fatal(err)
		}
		if _, err := archive.Write(data); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func gzipped(t testing.TB, data []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal("cannot compress", err)
	}
	return out.Bytes()
}

const podsFile = "objects/pod.v1.json"

func TestBadFilesGetAClearError(t *testing.T) {
	good := record(t, somePods...)
	with := func(name, content string) []byte {
		return repack(t, good, root, func(files map[string][]byte) { files[name] = []byte(content) })
	}
	wrongSum := bytes.Clone(good)
	wrongSum[len(good)-6] ^= 1
	const limit = 2 << 20
	for name, tc := range map[string]struct {
		file []byte
		want string
	}{
		"empty":           {nil, "not a support bundle"},
		"text":            {[]byte("apiVersion: v1"), "not a support bundle"},
		"another archive": {repack(t, good, "", func(files map[string][]byte) { delete(files, manifestFile) }), "not a support bundle"},
		"cut short":       {good[:len(good)/2], "damaged"},
		"wrong checksum":  {wrongSum, "damaged"},
		"a file lost":     {repack(t, good, "", func(files map[string][]byte) { delete(files, podsFile) }), `"objects/pod.v1.json" is missing`},
		"broken objects":  {with(podsFile, `{"items":[7]}`), "damaged"},
		"newer":           {with(manifestFile, `{"format":2,"reads":"of another shape"}`), "format 2 and this plugin reads up to 1; upgrade"},
		"one huge file":   {gzipped(t, with("a.json", strings.Repeat(" ", limit))), "more than 2 MiB"},
		"a huge other":    {gzipped(t, with("a.txt", strings.Repeat(" ", limit))), "more than 2 MiB"},
		"too many files": {repack(t, good, "", func(files map[string][]byte) {
			for i := range maxFiles {
				files[fmt.Sprint(i)] = nil
			}
		}), "1000 files"},
	} {
		if _, err := read(bytes.NewReader(tc.file), limit); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func TestARepackedBundleIsRead(t *testing.T) {
	file := repack(t, record(t, somePods...), "./Downloads/copy/", func(files map[string][]byte) {
		files["._manifest.json"] = []byte{0, 5, 22}
	})
	var pods corev1.PodList
	if err := open(t, file).List(t.Context(), &pods); err != nil || len(pods.Items) != len(somePods) {
		t.Errorf("%d pods, %v", len(pods.Items), err)
	}
}

func TestWhatCouldNotBeReadIsNotWritten(t *testing.T) {
	b, err := Read(bytes.NewReader(record(t, somePods...)))
	if err != nil {
		t.Fatal(err)
	}
	refused := 0
	for limit := 1024; limit < 16384; limit += 256 {
		var file bytes.Buffer
		if b.write(&file, limit) != nil {
			refused++
		} else if _, err := read(&file, int64(limit)); err != nil {
			t.Errorf("limit %d: written, then %v", limit, err)
		}
	}
	if refused == 0 {
		t.Error("no limit was too small")
	}
}

func FuzzRead(f *testing.F) {
	good := record(f, somePods...)
	f.Add(good)
	f.Add(repack(f, good, root, func(map[string][]byte) {}))
	f.Fuzz(func(t *testing.T, file []byte) {
		b, err := read(bytes.NewReader(file), 1<<20)
		if err != nil {
			if !strings.Contains(err.Error(), "; ") {
				t.Fatalf("an error without a fix: %v", err)
			}
			return
		}
		if b.Format < 1 || b.Format > Format {
			t.Fatalf("format %d was accepted", b.Format)
		}
		// Whatever was accepted must be usable, if only to give an error.
		_ = b.Reader().List(t.Context(), &corev1.PodList{})
		_ = b.Write(io.Discard)
	})
}
