# Postgres for Studio:
#
#   export POSTGRES_PASSWORD=…
#   docker compose up --detach --wait
#   DATABASE_URL=postgres://studio:$POSTGRES_PASSWORD@127.0.0.1/studio cargo run --release

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: studio
      POSTGRES_DB: studio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, studio]
      interval: 2s
      retries: 30

volumes:
  postgres:
