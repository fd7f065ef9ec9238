# A tag such as v2.0.0 becomes a release with an archive and a checksum for each platform.
# scripts/package names the archives, and [package.metadata.binstall] in api/Cargo.toml expects those names.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

env:
  # The same as rust-version in Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    name: Build for ${{ matrix.target }}
    # Each target is built on its own platform, because scripts/package runs the binary.
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      matrix:
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-apple-darwin
            runner: macos-15-intel
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      # The frontend crate's build script runs Vite.
      - uses: actions/setup-node@v6
        with:
          node-version: 22

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Check that the tag is the package's version
        run: |
          version=$(cargo metadata --format-version 1 --no-deps | jq -r '.packages[] | select(.name == "hermes-studio").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version."
            exit 1
          fi

      - name: Build and package
        run: scripts/package

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/hermes-studio-*-${{ matrix.target }}.tar.gz*
          if-no-files-found: error

  publish:
    name: Publish the release
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true

      - name: Verify the checksums
        run: sha256sum --check ./*.sha256

      - name: Attach the archives to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # The release exists already if it was made on the website, or if this job is run again.
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" --clobber ./*.tar.gz ./*.sha256
            exit
          fi
          options=(--verify-tag --title "Hermes Studio ${GITHUB_REF_NAME#v}" --notes "CHANGELOG.md lists the changes and the upgrade steps.")
          if [[ $GITHUB_REF_NAME == *-* ]]; then options+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${options[@]}" ./*.tar.gz ./*.sha256
