VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS  := -s -w -X main.version=$(VERSION)
TOOLS    := $(CURDIR)/.tools
LINTER   := $(TOOLS)/golangci-lint
PACKAGES  = $(filter-out seckillctl/e2e seckillctl/compat,$(shell go list ./...))

DIST      ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# These flags shorten the build. They are exported, so that the tests and their own builds share one compilation.
# Panics keep their stack traces. For a debugger or perf, use a plain `go build`.
QUICK := -gcflags=all=-dwarf=false '-ldflags=-s -w'
# The compiler collects garbage only when it nears 1 GiB. The programs that we run keep their own settings.
QUICK += '-toolexec=env GOGC=off GOMEMLIMIT=1GiB'
# Each package that imports go-redis, even indirectly, compiles about 3,000 wrappers of its commands. With inlining,
# each wrapper holds a copy of its command. The protocol and the pool are other packages, and keep their inlining.
QUICK += '-gcflags=github.com/redis/go-redis/v9=-dwarf=false -l'
# No request or order passes through these, so they are not optimised. Add no package that uses a generic which a hot
# path uses too, such as slices.Sort or sync.Map: the linker keeps the largest copy, which is the slow one.
UNOPTIMISED := codeberg.org git.sr.ht gonum.org/v1/plot github.com/felixge/httpsnoop github.com/goccy/go-yaml \
	github.com/grpc-ecosystem github.com/spf13 github.com/twmb/franz-go/pkg/kadm \
	go.opentelemetry.io/contrib go.opentelemetry.io/otel/semconv google.golang.org/grpc
# Only tests use these.
UNOPTIMISED += github.com/chromedp github.com/getkin k8s.io sigs.k8s.io
QUICK += $(foreach tree,$(UNOPTIMISED),'-gcflags=$(tree)/...=-dwarf=false -N -l')
export GOFLAGS := $(QUICK) $(shell go env GOFLAGS)

.PHONY: run build install dist quick test lint vuln bench soak docker-images

run: build
	bin/seckillctl run $(ARGS)

build:
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/seckillctl ./cmd/seckillctl

install:
	CGO_ENABLED=0 go install -ldflags '$(LDFLAGS)' ./cmd/seckillctl

dist:
	@scripts/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

# For the edit loop. It leaves out the end-to-end tests, and -short skips the tests that need a server or are slow.
# Go runs again only the tests that a change can affect.
quick:
	@CGO_ENABLED=0 go test -vet=off -short $(PACKAGES) ./compat

test:
	@scripts/test $(PACKAGES)

# Without cgo, as the product is built, so that one compilation serves both.
lint: export CGO_ENABLED = 0
lint: $(LINTER)
	go build ./...
	go vet -tags bench,soak ./...
	$(LINTER) run

# It fetches the vulnerability database, so it is no part of lint.
vuln: $(TOOLS)/govulncheck
	CGO_ENABLED=0 $(TOOLS)/govulncheck $(ARGS) ./...

bench: build $(TOOLS)/bombardier $(TOOLS)/vegeta
	@scripts/install-packages bench
	PATH="$(CURDIR)/bin:$(TOOLS):$$PATH" go test -tags bench -count=1 -timeout 1h -v ./bench $(ARGS)

soak:
	@scripts/install-packages test
	go test -tags soak -count=1 -timeout 24h -run TestSoak -v ./e2e $(ARGS)

docker-images:
	@scripts/install-packages images
	@scripts/docker-images

# Most of the code from GitHub is for linters that we do not enable, so it is not optimised.
$(LINTER):
	GOBIN=$(TOOLS) go install '-gcflags=github.com/...=-dwarf=false -N -l' \
		github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(TOOLS)/govulncheck:
	GOBIN=$(TOOLS) go install golang.org/x/vuln/cmd/govulncheck@v1.10.0

$(TOOLS)/bombardier:
	GOBIN=$(TOOLS) go install github.com/codesenberg/bombardier@v1.2.6

$(TOOLS)/vegeta:
	GOBIN=$(TOOLS) go install github.com/tsenart/vegeta/v12@v12.13.0
