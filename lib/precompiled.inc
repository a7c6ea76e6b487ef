# Parsing the same few headers is about half of the time that most files take to compile.
EXTRA_DIST += lib/precompiled.hpp
CLEANFILES += lib/precompiled.hpp.gch lib/precompiled.d

if PRECOMPILE
PRECOMPILED_USERS = $(LIBRARY_OBJECTS) $(APP_OBJECTS)
$(PRECOMPILED_USERS): lib/precompiled.hpp.gch
$(PRECOMPILED_USERS): private AM_CXXFLAGS += -include lib/precompiled.hpp

lib/precompiled.hpp.gch: lib/precompiled.hpp
	$(AM_V_GEN)$(CXXCOMPILE) -MD -MP -MF lib/precompiled.d -MT $@ -x c++-header -c $< -o $@
-include lib/precompiled.d

# Without this, ccache keeps nothing that uses a precompiled header.
export CCACHE_SLOPPINESS ?= pch_defines,time_macros
endif
