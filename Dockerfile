FROM python:3.12-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/revgraph && /opt/revgraph/bin/pip install --no-cache-dir /source

FROM python:3.12-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 revgraph \
    && install --directory --owner revgraph --mode 700 /state
COPY --from=build /opt/revgraph /opt/revgraph
ENV PATH=/opt/revgraph/bin:$PATH \
    REVGRAPH_CACHE_HOME=/state/cache \
    REVGRAPH_DATA_HOME=/state/data \
    REVGRAPH_CONFIG_HOME=/state/config
USER revgraph
WORKDIR /home/revgraph
VOLUME /state
ENTRYPOINT ["revgraph"]
CMD ["--help"]
