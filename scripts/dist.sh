#!/usr/bin/env bash
# Build release archives and their checksums in dist/. Set PLATFORMS to build fewer.
# It needs git, tar and, for Windows, zip.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
rm -rf dist
mkdir dist

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}; do
  os=${platform%/*} arch=${platform#*/}
  name=engine_${version}_${os}_$arch
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags='-s -w' -o "dist/$name/" ./cmd/engine
  git ls-files README.md docs examples | tar -cf - -T - | tar -xf - -C "dist/$name"
  if [[ $os == windows ]]; then
    (cd dist && zip -qr "$name.zip" "$name")
  else
    tar -czf "dist/$name.tar.gz" -C dist "$name"
  fi
  rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum engine_*; else shasum -a 256 engine_*; fi >SHA256SUMS
cat SHA256SUMS
