#!/bin/sh
# Builds a stand-in for python:3.13-slim where no image registry is in reach. Needs root.
set -eu

image=${1:?usage: build-base-image.sh IMAGE}
certificates=/etc/ssl/certs/ca-certificates.crt

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase --include=ca-certificates,python3,python3-venv trixie "$root"
ln -s python3 "$root/usr/bin/python"
rm "$root"/var/cache/apt/archives/*.deb
# pip must trust what the host trusts, such as a company's proxy.
cp "$certificates" "$root$certificates"

container=$(buildah from scratch)
buildah add --quiet "$container" "$root" /
buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin --env "PIP_CERT=$certificates" "$container"
buildah commit --quiet --rm "$container" "$image"
