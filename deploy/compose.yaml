# Two replicas of treecall, with vLLM and PostgreSQL. See docs/deployment.md.
name: treecall

services:
  treecall:
    build: ..
    deploy: {replicas: 2}
    ports: ["127.0.0.1:8080-8081:8080"]
    environment:
      TREECALL_KEY: ${TREECALL_KEY:?set it to the output of `openssl rand -hex 32`}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to the output of `openssl rand -hex 32`}
    volumes: ["./config:/config:ro", "treecall:/data"]
    depends_on:
      postgresql: {condition: service_healthy}
    stop_grace_period: 40s # server.drain_seconds, and a little more
    restart: unless-stopped

  vllm:
    image: vllm/vllm-openai:v0.36.0
    command: >-
      Qwen/Qwen3.5-9B --enable-prompt-tokens-details
      --enable-auto-tool-choice --tool-call-parser qwen3_coder --reasoning-parser qwen3
    ipc: host
    volumes: ["models:/root/.cache/huggingface"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]
    restart: unless-stopped

  postgresql:
    image: postgres:17
    environment:
      POSTGRES_USER: treecall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, treecall]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes: {treecall: {}, models: {}, postgresql: {}}
