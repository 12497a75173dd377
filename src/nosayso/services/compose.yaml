# Written by `nosayso services up`, each time. Put changes of your own in compose.override.yaml, beside this file.
name: nosayso

services:
  surrealdb:
    image: surrealdb/surrealdb:v2.3.10
    command: [start, --log, info, --bind, "0.0.0.0:8000", "rocksdb:/data/memory"]
    user: root # The image's own user cannot write in a new volume.
    env_file: surrealdb.env
    ports: ["127.0.0.1:28000:8000"]
    volumes: ["surrealdb:/data"]
    healthcheck: { test: [CMD, /surreal, isready], interval: 10s, timeout: 5s, retries: 6 }
    deploy: { resources: { limits: { memory: 1G } } }
    logging: &logging { driver: local, options: { max-size: 10m, max-file: "3" } }
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  gateway:
    image: ghcr.io/xberg-io/liter-llm:v1.18.1
    command: [api, --config, /etc/liter-llm-proxy.toml, --host, 0.0.0.0, --port, "4000"]
    env_file: gateway.env
    ports: ["127.0.0.1:4000:4000"]
    volumes: ["./gateway.toml:/etc/liter-llm-proxy.toml:ro"]
    deploy: { resources: { limits: { memory: 256M } } }
    logging: *logging
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  surrealdb:
