name: krew index

# A draft's archives cannot be downloaded, so the index waits until it is published.
on:
  release:
    types: [released]
  workflow_dispatch:

permissions: {}

concurrency: krew-index

jobs:
  index:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The latest release, so that a patch of an older one takes no one back.
      - run: gh release download --pattern attune.yaml --dir dist
      - run: |
          gh auth setup-git
          git config --global user.name "$GITHUB_ACTOR"
          git config --global user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          make krew-index
