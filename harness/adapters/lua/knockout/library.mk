# Builds liblua.so in a folder of Lua's sources. A shared library spares linking the worker again.
CFLAGS = -O1
objects := $(patsubst %.c,%.o,$(filter-out lua.c luac.c,$(wildcard l*.c)))

liblua.so: $(objects)
	$(CC) $(CFLAGS) -shared -Wl,-soname,$@ -o $@ $^ -lm

%.o: %.c
	$(CC) $(CFLAGS) -DLUA_USE_POSIX -fPIC -MMD -c $<

-include $(objects:.o=.d)
