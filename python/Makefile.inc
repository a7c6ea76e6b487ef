# The Python package's extension module. pip asks for it through python/hatch_build.py, which names a folder for each
# interpreter in PYTHON_BUILD, and its headers and pybind11's in PYTHON_CPPFLAGS.
PYTHON_BUILD = build-python/native
PYTHON_NATIVE_FILES = arrays avalanches fields job module percolation rules sandpile variables wave
PYTHON_OBJECT_FILES = $(PYTHON_NATIVE_FILES:%=$(PYTHON_BUILD)/%.o)

$(PYTHON_OBJECT_FILES): $(PYTHON_BUILD)/%.o: $(top_srcdir)/python/native/%.cpp Makefile
	$(AM_V_CXX)$(MKDIR_P) $(@D) && $(CXXCOMPILE) $(PYTHON_CPPFLAGS) -O1 -fvisibility=hidden -MMD -MP -c -o $@ $<
-include $(PYTHON_OBJECT_FILES:.o=.d)

$(PYTHON_BUILD)/native.so: $(PYTHON_OBJECT_FILES) lib/libscree.a
	$(AM_V_CXXLD)$(CXX) $(AM_CXXFLAGS) -shared -Wl,--exclude-libs,ALL,--as-needed $(LDFLAGS) -o $@ \
	  $(PYTHON_OBJECT_FILES) $(LDADD) $(LIBS)

EXTRA_DIST += pyproject.toml python/hatch_build.py python/native python/requirements.txt python/scree python/tests

clean-local: clean-python
.PHONY: clean-python
clean-python:
	rm -rf build-python/native*

# What an editable install and the tests leave among the sources.
dist-hook:
	chmod -R u+w '$(distdir)/python'
	find '$(distdir)/python' \( -name __pycache__ -o -name '_native.*.so' \) -prune -exec rm -rf {} +
