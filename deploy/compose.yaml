# UNTESTED: no container runtime has run this.
#
# PostgreSQL and three nodes behind HAProxy, at https://localhost:8443. From this folder:
#
#   mkdir tls && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
#     -addext subjectAltName=DNS:localhost -keyout tls/site.pem.key -out tls/site.pem
#   chmod a+r tls/site.pem.key   # for the user that HAProxy runs as; give a real key to that user alone
#   printf 'POSTGRES_PASSWORD=%s\nORRERY_ADMIN_KEY=%s\n' $(openssl rand -hex 16) $(openssl rand -hex 16) > .env
#   docker compose up --build
name: orrery

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
  environment:
    ORRERY_DB: postgres://orrery@postgres/orrery?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    ORRERY_ADMIN_KEY: ${ORRERY_ADMIN_KEY:?put it in .env}
    ORRERY_ADVERTISE: ${ORRERY_ADVERTISE:-https://localhost:8443}
    ORRERY_TRUSTED_PROXIES: 172.29.73.2
    ORRERY_NO_UDP: "true"

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: orrery
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, orrery]
      interval: 2s
      retries: 30

  node1: *node
  node2: *node
  node3: *node

  haproxy:
    image: haproxy:3.0
    restart: unless-stopped
    depends_on: [node1, node2, node3]
    ports: ["8443:8443"]
    environment:
      BIND: ":8443"
      CERTIFICATE: /tls/site.pem
      NODE1: node1:7350
      NODE2: node2:7350
      NODE3: node3:7350
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
      - ./tls:/tls:ro
    networks:
      default: { ipv4_address: 172.29.73.2 }

networks:
  default:
    ipam:
      config: [{ subnet: 172.29.73.0/24, ip_range: 172.29.73.128/25 }]

volumes:
  database:
