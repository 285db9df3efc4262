# make install, make uninstall   under $(DESTDIR)$(PREFIX)
# make dist                      a source archive that builds without git
# make deb                       a Debian package
# make test-install              tries all three, with the checkout out of reach

LIBDIR ?= $(PREFIX)/lib
SHARE = $(DESTDIR)$(PREFIX)/share
ZSH_FUNCTIONS ?= zsh/site-functions
MANUALS := $(BUILD)/manual/man $(BUILD)/manual/bash $(BUILD)/manual/zsh
DIST_FILES := .ci .clang-format .clang-tidy .gitignore CHANGELOG.md Makefile README.md \
              api base cli compiler docs editors examples grammar jobs mk runtime servers tests tools
DEB_ROOT := $(BUILD)/deb/debian/pnet
DEB_LIBDIR = /usr/lib/$(shell dpkg-architecture -qDEB_HOST_MULTIARCH)
MAINTAINER ?= The pnet maintainers <pnet@localhost>

.PHONY: install uninstall dist deb test-install

all: $(MANUALS)

$(BUILD)/manual/writer: $(BUILD)/obj/tools/manual.o $(filter-out %/cli/main.o,$(CLI_OBJECTS)) \
                        $(BUILD)/libpnet.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(PNET_LIBS)

$(MANUALS): $(BUILD)/manual/writer
	@$< $(@F) > $@

# $(call place,MODE,FILE,TARGET). Only GNU's install makes the folders itself.
place = (umask 022 && mkdir -p "$$(dirname "$(3)")") && install -m $(1) "$(2)" "$(3)"

install: all
	$(call place,755,$(BUILD)/pnet,$(DESTDIR)$(PREFIX)/bin/pnet)
	$(call place,644,api/pnet.h,$(DESTDIR)$(PREFIX)/include/pnet.h)
	$(call place,644,$(LIB)/libpnet.a,$(DESTDIR)$(LIBDIR)/libpnet.a)
	$(call place,644,$(LIB)/$(SONAME),$(DESTDIR)$(LIBDIR)/$(SONAME))
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/$(SHARED)"
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(patsubst $(PREFIX)/%,$${prefix}/%,$(LIBDIR))|' \
	  -e 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(PNET_LIBS)|' api/pnet.pc.in > $(LIB)/pnet.pc
	$(call place,644,$(LIB)/pnet.pc,$(DESTDIR)$(LIBDIR)/pkgconfig/pnet.pc)
	$(call place,644,$(BUILD)/manual/man,$(SHARE)/man/man1/pnet.1)
	$(call place,644,$(BUILD)/manual/bash,$(SHARE)/bash-completion/completions/pnet)
	$(call place,644,$(BUILD)/manual/zsh,$(SHARE)/$(ZSH_FUNCTIONS)/_pnet)
	for file in $$(find README.md CHANGELOG.md docs examples -type f); do \
	  $(call place,644,$$file,$(SHARE)/doc/pnet/$$file) || exit; done
	for file in $(patsubst editors/%,%,$(call find,editors/vim,*.*)); do \
	  $(call place,644,editors/$$file,$(SHARE)/pnet/$$file) || exit; done

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/pnet" "$(SHARE)/man/man1/pnet.1" \
	  "$(SHARE)/bash-completion/completions/pnet" "$(SHARE)/$(ZSH_FUNCTIONS)/_pnet"
	rm -f "$(DESTDIR)$(PREFIX)/include/pnet.h" \
	  $(foreach file,libpnet.a $(SONAME) $(SHARED) pkgconfig/pnet.pc,"$(DESTDIR)$(LIBDIR)/$(file)")
	rm -rf "$(SHARE)/doc/pnet" "$(SHARE)/pnet"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/pnet-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
	  --exclude=node_modules --exclude='*.egg-info' --transform 's,^,pnet-$(VERSION)/,S' $(DIST_FILES)

# dpkg-shlibdeps finds the linked libraries. It cannot see libmicrohttpd, which `edit` loads.
deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(DEB_ROOT)) PREFIX=/usr ZSH_FUNCTIONS=zsh/vendor-completions \
	  LIBDIR=$(DEB_LIBDIR)
	strip $(DEB_ROOT)/usr/bin/pnet $(DEB_ROOT)$(DEB_LIBDIR)/$(SONAME)
	strip -S $(DEB_ROOT)$(DEB_LIBDIR)/libpnet.a
	gzip -9n $(DEB_ROOT)/usr/share/man/man1/pnet.1
	mkdir -m755 $(DEB_ROOT)/DEBIAN
	echo 'activate-noawait ldconfig' > $(DEB_ROOT)/DEBIAN/triggers
	echo 'libpnet $(INTERFACE) pnet (>= $(VERSION))' > $(DEB_ROOT)/DEBIAN/shlibs
	sed 's/@MAINTAINER@/$(MAINTAINER)/' mk/deb-control > $(BUILD)/deb/debian/control
	printf 'pnet ($(VERSION)) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
	  '$(MAINTAINER)' "$$(date -R)" > $(BUILD)/deb/debian/changelog
	cd $(BUILD)/deb && dpkg-shlibdeps debian/pnet/usr/bin/pnet && dpkg-gencontrol -Pdebian/pnet
	dpkg-deb --root-owner-group --build $(DEB_ROOT) $(BUILD)

test-install: all
	$(call unittest,tests/install)

-include $(BUILD)/obj/tools/manual.d
