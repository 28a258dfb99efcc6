# The Dockerfile's last stage, for a folder that holds a Linux binary. As a stage of that file it would break
# the classic builder, which runs every stage.
ARG BASE_IMAGE=alpine:3.22.0

FROM ${BASE_IMAGE}
RUN mkdir /rehearsal && chown 65532:65532 /rehearsal
COPY seckillctl /usr/local/bin/seckillctl
USER 65532:65532
WORKDIR /rehearsal
ENTRYPOINT ["seckillctl"]
