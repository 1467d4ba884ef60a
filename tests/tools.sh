# shellcheck shell=bash
# Source this, then call `need NAME...`: it installs each tool once and puts it on PATH.
# Programs come from conda-forge, through micromamba, and Chromium and promtool from the system's packages.

TOOLS=${CELLD_STATE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/celld-state}

# from_conda NAME PACKAGE...: the prefix is made anew when the list of packages changes.
from_conda() {
  local prefix=$TOOLS/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "install micromamba, which fetches $*: https://mamba.readthedocs.io" >&2
      return 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

# from_apt PROGRAM PACKAGE
from_apt() {
  command -v "$1" >/dev/null && return
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >&2
}

# from_deb PROGRAM PACKAGE: unpacks the package, because installing it would start a server.
from_deb() {
  local prefix=$TOOLS/$1
  PATH=$prefix/usr/bin:$PATH
  command -v "$1" >/dev/null && return
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  rm -rf "$prefix"
  mkdir -p "$prefix"
  (cd "$prefix" && apt-get download -qq "$2" && dpkg-deb --extract ./*.deb . && rm ./*.deb) >&2
}

need() {
  local name
  for name; do
    case $name in
      wasm) from_conda wasm rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 binaryen=121 ;;
      k8s) from_conda k8s kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 ;;
      helm) from_conda helm kubernetes-helm=4.2.0 ;;
      minio) from_conda minio minio-server=2025.01.20.14.49.07 minio-client=2025.08.13.08.35.41 ;;
      openssh) from_conda openssh openssh=10.5p1 ;;
      promtool) from_deb promtool prometheus ;;
      nginx) from_conda nginx nginx=1.31.1 ;;
      opa) from_conda opa opa=1.17.0 ;;
      cargo-deny) from_conda cargo-deny cargo-deny=0.19.0 ;;
      actionlint) from_conda actionlint actionlint=1.7.12 ;;
      shellcheck) from_conda shellcheck shellcheck=0.11.0 ;;
      time) from_deb time time ;;
      buildah | chromium | curl | jq | openssl) from_apt "$name" "$name" ;;
      *) echo "need: no recipe for $name" >&2; return 1 ;;
    esac
  done
}
