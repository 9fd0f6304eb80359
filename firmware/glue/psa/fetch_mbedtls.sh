#!/usr/bin/env bash
# Unpacks Mbed TLS's release as the folder given, unless that exists. The archive comes from Debian 13, through
# apt with a list and a state of its own, so this needs no root and changes nothing in the system.
set -euo pipefail

version=3.6.6
sha256=8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a
release=https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-$version/mbedtls-$version.tar.bz2

if [ $# != 1 ] && [ $# != 2 ] || [[ $1 == -* ]]; then
  echo "usage: bash $0 FOLDER [ARCHIVE]" >&2
  exit 2
fi
folder=$(realpath -m "$1")
[ ! -f "$folder/include/mbedtls/build_info.h" ] || exit 0

fail() {
  echo "error: $1" >&2
  exit 1
}

download() {
  mkdir -p lists/partial cache none
  # The checksum vouches for the archive, so Debian's keys need not be installed.
  echo "deb-src [trusted=yes] http://deb.debian.org/debian trixie main" >sources.list
  cat >apt.conf <<END
#clear APT::Update;
APT::Sandbox::User "$(id -un)";
Dir::Etc::SourceList "$PWD/sources.list";
Dir::Etc::SourceParts "$PWD/none";
Dir::State::Lists "$PWD/lists";
Dir::Cache "$PWD/cache";
END
  apt-get -qq -c apt.conf update && apt-get -qq -c apt.conf source --tar-only mbedtls
}

[ ! -e "$folder" ] || fail "$folder exists, and is not Mbed TLS's source"
mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT

archive=${2:-$work/mbedtls_$version.orig.tar.bz2}
if [ $# = 1 ]; then
  (cd "$work" && download >&2) && [ -f "$archive" ] ||
    fail "apt did not give Mbed TLS $version. Download $release, and give it after the folder."
fi
[ -f "$archive" ] || fail "there is no file $archive"
[ "$(sha256sum <"$archive")" = "$sha256  -" ] || fail "$archive is not the release $version: its SHA-256 differs"
tar --extract --bzip2 --no-same-owner --directory "$work" <"$archive"
mv --no-target-directory "$work/mbedtls-$version" "$folder"
