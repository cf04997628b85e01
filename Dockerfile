# docker build -t katanapy .          (see docs/deployment.md)
FROM debian:bookworm-slim

# Playwright's driver needs libatomic.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium fonts-liberation libatomic1 python3 python3-venv tini \
    && rm -rf /var/lib/apt/lists/*

# Add `tech` for technology detection, whose data is under the GPL.
ARG EXTRAS=kb,s3,redis,scrapyd
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY katanapy /src/katanapy
RUN python3 -m venv /opt/katanapy \
    && /opt/katanapy/bin/pip install --no-cache-dir -c /src/constraints.txt "/src[${EXTRAS}]" \
    && rm -rf /src

COPY scrapy.cfg /etc/scrapy.cfg
COPY docker/scrapyd.conf /etc/scrapyd/scrapyd.conf
COPY docker/entrypoint /usr/local/bin/entrypoint
RUN useradd --create-home --uid 1000 crawler && install -d -o crawler -g crawler /data

# Run folders that the command keeps go to the volume too.
ENV PATH=/opt/katanapy/bin:$PATH XDG_STATE_HOME=/data
# Docker's default rules deny Chromium the namespaces that its own sandbox needs.
ENV KATANAPY_NO_SANDBOX=true
USER crawler
WORKDIR /data
VOLUME /data
EXPOSE 6800
# tini passes signals on, and reaps what Chromium leaves behind.
ENTRYPOINT ["tini", "--", "entrypoint"]
