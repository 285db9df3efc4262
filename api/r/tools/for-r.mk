# Builds pnet's static library with pnet's own Makefile, and tells R how to link it.

include Makefile

.PHONY: for-r

for-r: $(LIB)/libpnet.a
	cp $< api/pnet.h "$$PACKAGE/src"
	printf 'PKG_CPPFLAGS = -I. %s\nPKG_CFLAGS = $$(C_VISIBILITY)\nPKG_LIBS = libpnet.a %s\n' \
	  '$(LIBRARY_CPPFLAGS)' '$(SYSTEM_LDFLAGS) $(PNET_LIBS)' > "$$PACKAGE/src/Makevars"
