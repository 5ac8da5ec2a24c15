# The site at https://MAILBOT_DOMAIN, behind Caddy. Use it on top of compose.yaml, as docs/web.md says.
services:
  mailbot:
    command: ["web", "--no-link", "--listen", "0.0.0.0:8025", "--url", "https://${MAILBOT_DOMAIN:?name the site's domain}"]

  caddy:
    image: caddy:2
    depends_on:
      - mailbot
    environment:
      MAILBOT_DOMAIN: ${MAILBOT_DOMAIN}
    ports:
      - "80:80"
      - "443:443"
    restart: unless-stopped
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop:
      - ALL
    cap_add:
      - NET_BIND_SERVICE
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

volumes:
  certificates:
