#!/usr/bin/env bash
# Usage: dist.sh VERSION LDFLAGS [OS/ARCH...]
# Writes one archive for each platform, and their checksums, to dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1 ldflags=$2
shift 2
(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}

rm -rf dist
for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=studio_${version}_${os}_$arch
  echo "$name"
  mkdir -p "dist/$name"
  GOOS=$os GOARCH=$arch go -C backend build -ldflags "$ldflags" -o "../dist/$name/" ./cmd/studio
  cp -R LICENSE README.md CHANGELOG.md .env.template docs "dist/$name"
  if [[ $os == windows ]]; then
    (cd dist && python3 -m zipfile --create "$name.zip" "$name")
  else
    tar -C dist -czf "dist/$name.tar.gz" "$name"
  fi
  rm -r "dist/$name"
done
cd dist
shasum -a 256 studio_* >checksums.txt
