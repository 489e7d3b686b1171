FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY treecall treecall
COPY examples examples
RUN uv venv /opt/treecall \
    && uv pip install --python /opt/treecall --compile-bytecode --constraints constraints.txt .

FROM python:3.12-slim
COPY --from=build /opt/treecall /opt/treecall
RUN useradd --uid 1000 --create-home treecall && install --directory --owner treecall /data
USER treecall
ENV PATH=/opt/treecall/bin:$PATH HF_HOME=/data/huggingface
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
ENTRYPOINT ["treecall"]
CMD ["serve", "--config", "/config/treecall.yaml", "--host", "0.0.0.0"]
