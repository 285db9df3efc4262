# make peers         has pyAgrum, pgmpy, bnlearn and R load what `pnet build` writes (tests/peers)
# make bench-peers   installs what `make bench` compares with: those, mirt, TAM and CDM
# Both install what is missing from conda-forge into $(PNET_PEERS). pgmpy can need another Python
# than pyAgrum, so it goes beside that, into $(PNET_PEERS)-pgmpy; and mirtCAT likewise.

PNET_PEERS ?= $(BUILD)/peers
override PNET_PEERS := $(abspath $(PNET_PEERS))
export PNET_PEERS

PEER_PACKAGES := pyagrum r-base r-bnlearn r-jsonlite
# conda-forge's pgmpy 1.0.0 is built for a Python that cannot import it, and 0.1.26 does not ask
# for all that it imports.
PGMPY_PACKAGES := pgmpy=0.1.26 opt_einsum importlib_resources

.PHONY: peers bench-peers

# One after the other where both are asked for: they install into the same place.
peers: $(BUILD)/pnet $(filter bench-peers,$(MAKECMDGOALS))
	@tools/peers $(PNET_PEERS) $(PEER_PACKAGES)
	@tools/peers $(PNET_PEERS)-pgmpy $(PGMPY_PACKAGES)
	$(call unittest,tests/peers)

bench-peers:
	@tools/peers $(PNET_PEERS) $(PEER_PACKAGES) r-mirt r-tam r-cdm
	@tools/peers $(PNET_PEERS)-mirtcat r-mirtcat

bench: $(filter bench-peers,$(MAKECMDGOALS))
