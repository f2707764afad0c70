// Command image packs builds of the agent as a container image, with no daemon
// and no base image. The same binaries give the same digest.
package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	entrypoint = "attune-agent"
	// The kubelet can check runAsNonRoot only for a numeric user.
	user = "65532:65532"
)

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

func main() {
	tag := flag.String("tag", "", "the image's name and tag")
	output := flag.String("output", "", "write a tar file of one architecture; without it, push to the tag's registry")
	licence := flag.String("licence", "LICENSE", "the licence file to include")
	flag.Parse()
	if err := run(*tag, *output, *licence, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(tag, output, licence string, binaries []string) error {
	ref, err := name.NewTag(tag)
	if err != nil {
		return err
	}
	byArch := map[string][]string{}
	for _, binary := range binaries {
		arch, err := architectureOf(binary)
		if err != nil {
			return err
		}
		byArch[arch] = append(byArch[arch], binary)
	}
	if len(byArch) == 0 || output != "" && len(byArch) > 1 {
		return errors.New("name the binaries of one architecture for -output, or those of each to push")
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range slices.Sorted(maps.Keys(byArch)) {
		image, platform, err := pack(arch, byArch[arch], licence, ref.TagStr())
		if err != nil {
			return err
		}
		if output != "" {
			return tarball.WriteToFile(output, ref, image)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return remote.WriteIndex(ref, index, remote.WithAuthFromKeychain(authn.DefaultKeychain))
}

func architectureOf(binary string) (string, error) {
	program, err := elf.Open(binary)
	if err != nil {
		return "", fmt.Errorf("%s is not a Linux program; build it with GOOS=linux: %w", binary, err)
	}
	defer program.Close()
	arch, known := architectures[program.Machine]
	if !known || program.Section(".interp") != nil {
		return "", fmt.Errorf("%s must be static, for amd64 or arm64; build it with CGO_ENABLED=0", binary)
	}
	return arch, nil
}

func pack(arch string, binaries []string, licence, version string) (v1.Image, *v1.Platform, error) {
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for _, binary := range binaries {
		if err := add(archive, binary, filepath.Base(binary), 0o555); err != nil {
			return nil, nil, err
		}
	}
	if err := errors.Join(add(archive, licence, "LICENSE", 0o444), archive.Close()); err != nil {
		return nil, nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(files.Bytes())), nil
	}, tarball.WithCompressedCaching)
	if err != nil {
		return nil, nil, err
	}
	config := &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		Entrypoint: []string{"/" + entrypoint},
		User:       user,
		Labels:     map[string]string{"org.opencontainers.image.licenses": "Apache-2.0", "org.opencontainers.image.version": version},
	}}
	image, err := mutate.ConfigFile(empty.Image, config)
	if err != nil {
		return nil, nil, err
	}
	image, err = mutate.AppendLayers(image, layer)
	return image, config.Platform(), err
}

func add(archive *tar.Writer, from, to string, mode int64) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: to, Mode: mode, Size: int64(len(data))}); err != nil {
		return err
	}
	_, err = archive.Write(data)
	return err
}
