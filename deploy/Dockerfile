# Build from the repository's root: docker build -f deploy/Dockerfile -t croupier .
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
# The pins come first, so that a change to the code reuses this layer.
COPY requirements.txt ./
RUN python -m venv /opt/croupier \
    && /opt/croupier/bin/pip install --no-deps --only-binary :all: -r requirements.txt
COPY . ./
RUN /opt/croupier/bin/pip install --no-deps . \
    && /opt/croupier/bin/pip check \
    && /opt/croupier/bin/pip uninstall --yes pip

FROM ${BASE_IMAGE}
COPY --from=build /opt/croupier /opt/croupier
COPY deploy/daily/croupier-daily /usr/local/bin/
# A new volume for the round log or the reports takes its owner from the directory that it covers.
RUN install -d -o 10001 -g 10001 -m 700 /var/lib/croupier-reports /var/lib/croupier
# Several workers keep their metrics in TMPDIR, and /dev/shm stays writable on a read-only root.
ENV PATH=/opt/croupier/bin:$PATH \
    CROUPIER_HOST=0.0.0.0 \
    TMPDIR=/dev/shm
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
EXPOSE 8080 50051
HEALTHCHECK --interval=10s --timeout=5s --start-period=15s CMD ["croupier", "healthcheck"]
ENTRYPOINT ["croupier"]
CMD ["serve"]
