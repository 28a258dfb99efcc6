ARG GO_IMAGE=golang:1.26.8
# Not scratch: a target file's commands run with `sh -c`, and TLS needs the CA certificates.
ARG BASE_IMAGE=alpine:3.22.0

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /seckillctl ./cmd/seckillctl

FROM ${BASE_IMAGE}
RUN mkdir /rehearsal && chown 65532:65532 /rehearsal
COPY --from=build /seckillctl /usr/local/bin/seckillctl
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 65532:65532
WORKDIR /rehearsal
ENTRYPOINT ["seckillctl"]
