model:
  url: http://vllm:8000/v1
sources: []   # your APIs; their documents can lie beside this file
store:
  url: postgresql://treecall:${POSTGRES_PASSWORD}@postgresql/treecall
  retention_days: 30
server:
  log_format: json
api_keys:
  - {name: app, key: "${TREECALL_KEY}"}
data_dir: /data
