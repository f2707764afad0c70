{{- /* A release build fills this in, as dist/attune.yaml. */ -}}
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: attune
spec:
  version: v{{ .Version }}
  homepage: {{ .Homepage }}
  shortDescription: Right-size pods, with numbers you can check
  description: |
    Recommends CPU and memory requests from the usage in your metrics store,
    shows how each number came about, and finds out why a pod was not resized.
    It works alone, or in front of the Attune agent, which resizes pods in place.
  caveats: |
    Start with:
      kubectl attune scan     # recommendations, with nothing installed
      kubectl attune doctor   # checks the cluster and the agent

    For shell completion, on Linux and macOS:
      cd "${KREW_ROOT:-$HOME/.krew}/bin" && ln -s kubectl-attune kubectl_complete-attune
  platforms:
{{- range .Archives }}
    - selector:
        matchLabels:
          os: {{ .OS }}
          arch: {{ .Arch }}
      uri: {{ $.Downloads }}/{{ .Name }}
      sha256: "{{ .SHA256 }}"
      bin: kubectl-attune{{ if eq .OS "windows" }}.exe{{ end }}
{{- end }}
