PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
# gRPC's fork handlers can break the Postgres programs that tests and benchmarks start.
export GRPC_ENABLE_FORK_SUPPORT := 0
# Tests start hundreds of processes, and each would compile the whole source again.
unexport PYTHONDONTWRITEBYTECODE
# Maven ends before the JVM's slower, optimising compiler could pay for itself.
export MAVEN_OPTS += -XX:TieredStopAtLevel=1
WEB := clients/web
SDK := clients/typescript
GO := clients/go benchmarks/load
JAR := clients/java/example/target/play.jar
OLDEST_GRPC := 1.73.1
GRPCURL := 1.9.3
ENV := .venv/installed
TOY := tests/features/guestbook
EXAMPLES := examples/liars_dice examples/werewolf
GENERATOR := $(UV) run -q --isolated --no-project --python $(BIN)/python \
	--with-requirements proto/generator.txt python
GENERATE := $(GENERATOR) proto/generate.py

.PHONY: run run-postgres test test-oldest-grpc test-clients check-clients test-programs clients sdk web chaos bench lint format docs proto pins

run: $(ENV)  ## Serve on the embedded SQLite database
	@$(BIN)/facedown serve $(ARGS)

run-postgres: $(ENV)  ## Serve on a private Postgres cluster
	@$(BIN)/python -m scripts.postgres $(BIN)/facedown serve $(ARGS)

test: $(ENV)  ## Run the tests, on real Postgres and SQLite
	$(BIN)/pytest -q -n 3 --dist worksteal $(ARGS)

test-clients: clients test-programs  ## Test the web table, the terminal table, TypeScript, Go and Java
	$(BIN)/pytest -q -n 3 tests/clients \
		-o asyncio_default_fixture_loop_scope=session -o asyncio_default_test_loop_scope=session $(ARGS)

check-clients: clients  ## Lint the clients, run the web table's unit tests, and check generated code
	$(WEB)/node_modules/.bin/biome ci
	cd $(WEB) && npm run -s check && npm test -s
	cd $(WEB) && WEB_OUT=../../.venv/fresh-web npm run -s build
	diff -r .venv/fresh-web service/facedown/server/static
	cd clients/go && ../../$(BIN)/buf generate --output ../../.venv/fresh-go
	diff -r .venv/fresh-go/gen clients/go/gen
	for module in $(GO); do (cd $$module && go vet ./... && test -z "$$(gofmt -l .)") || exit; done

test-oldest-grpc: $(ENV)  ## Try the gRPC port, which uses a private layer, on the oldest grpcio allowed
	$(UV) pip install -q --python $(BIN)/python --no-deps --target .venv/oldest-grpc \
		$(foreach part,grpcio grpcio-health-checking grpcio-reflection grpcio-status,$(part)==$(OLDEST_GRPC))
	PYTHONPATH=.venv/oldest-grpc $(BIN)/pytest -q -n 3 -k 'grpc and not http' tests/server/test_grpc_door.py

test-programs: $(BIN)/grpcurl  ## Install the browsers, proxies and tools that the tests drive
	@$(BIN)/python -m scripts.programs chromium firefox-esr WebKitWebDriver Xvfb \
		haproxy nginx jq protoc grpc_java_plugin

clients: sdk $(WEB)/node_modules $(JAR)  ## Generate and build the other clients
	@$(BIN)/python -m scripts.programs go
	for program in clients/go/example benchmarks/load; do (cd $$program && go build) || exit; done

sdk: $(SDK)/node_modules  ## Build the TypeScript SDK
	cd $(SDK) && npm run -s build

web: sdk $(WEB)/node_modules  ## Rebuild the web table that ships in the Python package
	cd $(WEB) && npm run -s build
	cd $(SDK) && npm run -s build  # Its package holds the element.

chaos: $(ENV) sdk  ## Check the six promises over a long run with faults; needs Node
	@$(BIN)/python -m scripts.programs etcd patroni
	$(BIN)/python -m tests.chaos --typescript $(or $(ARGS),--legs 8 --progress .venv/chaos.json)

bench: clients benchmarks/peer/node_modules  ## Measure Facedown beside its peers; needs Node and Go
	ulimit -n $$(ulimit -Hn) 2>/dev/null; $(BIN)/python -m benchmarks $(ARGS)

lint: $(ENV)  ## Check style, types, layers, protos and generated code
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf format --diff --exit-code proto
	$(GENERATE) .venv/fresh
	diff -r -x __pycache__ .venv/fresh/facedown_api proto/gen/facedown_api

format: $(ENV)
	$(BIN)/ruff check --fix-only -q
	$(BIN)/ruff format -q
	$(BIN)/buf format -w proto

docs: $(ENV)  ## Regenerate the reference, and build the manual as a site in site/
	@$(BIN)/python -m scripts.docs

proto: $(ENV)  ## Regenerate the API in Python and Go, and the example games' messages
	$(GENERATE) proto/gen
	@$(BIN)/python -m scripts.programs go
	cd clients/go && ../../$(BIN)/buf generate
	for game in $(EXAMPLES) tests/kit; do $(BIN)/facedown generate $$game || exit; done
	$(GENERATOR) -m grpc_tools.protoc -I$(TOY) --python_out=$(TOY) guestbook.proto

pins: $(UV)  ## Pin any new dependency in constraints.txt; ARGS=--upgrade renews them all
	$(UV) pip compile -q pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt $(ARGS)

# The build is also the lint: any warning from javac fails it.
$(JAR): $(shell find clients/java -name target -prune -o -type f -print) $(wildcard proto/facedown_api/v1/*) | $(ENV)
	@$(BIN)/python -m scripts.programs javac mvn
	cd clients/java && rm -rf target example/target && mvn -B -q install && mvn -B -q -f example package

# Debian has no grpcurl, and building it takes minutes, so conda-forge's is taken if it is at hand.
$(BIN)/grpcurl: | $(ENV)
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(CURDIR)/.venv/conda -c conda-forge grpcurl=$(GRPCURL) && ln -s ../conda/bin/grpcurl $@; \
	else \
		$(BIN)/python -m scripts.programs go && \
		GOBIN=$(CURDIR)/$(BIN) go install github.com/fullstorydev/grpcurl/cmd/grpcurl@v$(GRPCURL); \
	fi

%/node_modules: %/package-lock.json | $(ENV)
	@$(BIN)/python -m scripts.programs npm
	cd $* && npm ci --silent --no-audit --no-fund
	@touch $@

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Facedown needs Python 3.11 or newer. Name one with PYTHON=...")'
	@echo "Making the environment in .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install -q --disable-pip-version-check uv==0.13.15

$(ENV): pyproject.toml $(EXAMPLES:=/pyproject.toml) constraints.txt | $(UV)
	@$(UV) pip install -q --compile-bytecode --python $(BIN)/python -c constraints.txt -e ".[agents,games,otel,rl]" $(EXAMPLES:%=-e %) --group dev
	@touch $@
