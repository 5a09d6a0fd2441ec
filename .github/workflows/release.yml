name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: The tag is the source's version
        run: test "$(go run ./cmd/tfsynth --version)" = "tfsynth version ${GITHUB_REF_NAME#v}"
      - run: make dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: scripts/smoke.sh dist
      - uses: ./
        with:
          version: ${{ github.ref_name }}
          from: dist
      - run: tfsynth --version
      - if: runner.os != 'Linux'
        uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: What only this system can show
        if: runner.os != 'Linux'
        run: go test -short -run OnThisSystem ./internal/sys/...
  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
