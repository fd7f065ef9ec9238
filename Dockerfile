FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
COPY --from=node /usr/local/bin /usr/local/bin
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
WORKDIR /source
COPY . .
RUN cargo build --release --locked

# The Hermes gateway, for docker-compose.yml. It shares the Hermes home with Studio, so both run as user 1000.
FROM python:3.12-slim-bookworm AS gateway
RUN apt-get update && apt-get install -y --no-install-recommends curl git && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir 'hermes-agent[acp,mcp]==0.19.0' aiohttp==3.14.1 \
    && useradd --uid 1000 --create-home hermes && install -d -o hermes /hermes /hermes/workspace
# Studio's binary installs its plugin, and is the sandbox's launcher.
COPY --from=build /source/target/release/hermes-studio /usr/local/bin/
COPY deploy/start-gateway /usr/local/bin/
USER 1000
ENV HERMES_HOME=/hermes API_SERVER_ENABLED=true API_SERVER_HOST=0.0.0.0
HEALTHCHECK --interval=10s --start-period=60s CMD ["curl", "-fsS", "http://127.0.0.1:8642/health"]
CMD ["start-gateway"]

FROM debian:bookworm-slim AS studio
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home --shell /bin/bash studio && install -d -o studio /data /hermes /hermes/workspace
COPY --from=build /source/target/release/hermes-studio /usr/local/bin/
USER 1000
ENV HOST=0.0.0.0 PORT=3000 STUDIO_DATA_DIR=/data HERMES_HOME=/hermes
EXPOSE 3000
HEALTHCHECK --interval=10s --start-period=20s CMD curl -fsS "http://127.0.0.1:$PORT$STUDIO_BASE_PATH/readyz"
ENTRYPOINT ["hermes-studio"]
