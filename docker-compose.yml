# Postgres, a Hermes gateway and Studio, on http://127.0.0.1:3000. Put the three secrets below in a file named .env.
# With `--profile cluster` there is a second node, and a proxy for both on http://127.0.0.1:8080.
name: hermes-studio

x-node: &node
  build: { context: ., target: studio }
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgres://studio@postgres/studio
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    HERMES_PASSWORD: ${HERMES_PASSWORD:?choose a password for signing in}
    HERMES_API_URL: http://gateway:8642
    HERMES_API_TOKEN: ${HERMES_API_TOKEN:?choose a key of 16 characters or more for the gateway}
    STUDIO_TRUSTED_PROXIES: 172.28.0.2
  volumes: ["hermes:/hermes", "data:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    gateway: { condition: service_started }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: studio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "studio"]
      interval: 5s

  gateway:
    build: { context: ., target: gateway }
    init: true
    restart: unless-stopped
    environment:
      API_SERVER_KEY: ${HERMES_API_TOKEN}
    volumes: ["hermes:/hermes"]

  studio:
    <<: *node
    ports: ["127.0.0.1:3000:3000"]

  studio-2:
    <<: *node
    profiles: [cluster]

  proxy:
    image: nginx:1.28
    profiles: [cluster]
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    networks:
      default: { ipv4_address: 172.28.0.2 }
    # nginx looks their addresses up only when it starts.
    depends_on:
      studio: { condition: service_started, restart: true }
      studio-2: { condition: service_started, restart: true }

networks:
  default:
    ipam:
      config: [{ subnet: 172.28.0.0/24, ip_range: 172.28.0.128/25 }]

volumes:
  postgres:
  hermes:
  data:
