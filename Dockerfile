# An MCP server on stdio: docker build -t pillion . && docker run --rm -i pillion
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN rustup target add wasm32-unknown-unknown && cargo build --locked --release

FROM debian:bookworm-slim
# firefox or chromium. Chromium's sandbox needs more than Docker allows by default: see docs/docker.md.
ARG BROWSER=firefox
COPY manifests/docker/prepare.sh /tmp/prepare.sh
RUN sh /tmp/prepare.sh "$BROWSER" && rm /tmp/prepare.sh
COPY manifests/docker/start.sh /usr/local/bin/pillion-start
COPY --from=build /src/target/release/pillion /usr/local/bin/pillion
USER 10001:10001
WORKDIR /home/pillion
ENV HOME=/home/pillion LANG=C.UTF-8 PILLION_BROWSER=$BROWSER
ENTRYPOINT ["/usr/bin/tini", "--", "/usr/local/bin/pillion-start"]
