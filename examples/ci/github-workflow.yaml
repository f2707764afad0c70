# Reviews the sizes of each pull request. Copy it to .github/workflows, apply rbac.yaml, and set:
#   the secret ATTUNE_KUBECONFIG, a kubeconfig for the ServiceAccount attune-check;
#   the variable ATTUNE_ARCHIVE, the URL of a kubectl-attune archive for linux_amd64.
name: Sizes
on:
  pull_request:
    paths: ["deploy/**"]
permissions:
  contents: read
jobs:
  check:
    # A pull request from a fork gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    defaults:
      run:
        # Naming the shell turns on pipefail.
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install the plugin
        env:
          ARCHIVE: ${{ vars.ATTUNE_ARCHIVE }}
        run: |
          curl -fsSL "$ARCHIVE" | tar -xz -C "$RUNNER_TEMP" kubectl-attune
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - name: Check the sizes
        env:
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
          KUBECONFIG_TEXT: ${{ secrets.ATTUNE_KUBECONFIG }}
        run: |
          printf '%s\n' "$KUBECONFIG_TEXT" > "$KUBECONFIG"
          check() {
            kubectl attune check -f deploy -n shop \
              --set metricsSource.prometheus.address=http://prometheus.monitoring.svc:9090 "$@"
          }
          check -o markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"
          check -o github
