# The modules in wasm/dist ship built, so the image needs no WebAssembly toolchain.
FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN host/cli/build-static.sh --release

FROM scratch
# For a bucket's TLS. A cluster brings its own authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/celld-state /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/celld-state"]
