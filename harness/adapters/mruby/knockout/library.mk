# Brings libmruby.a up to date in a checkout that rake has built with build_config.rb. Rake itself
# would build the compiler again after a change to the core, and then all the Ruby code.
host = build/host
objects := $(wildcard $(host)/src/*.o $(host)/mrblib/*.o $(host)/mrbgems/*.o \
                      $(host)/mrbgems/*/*.o $(host)/mrbgems/*/src/*.o $(host)/mrbgems/*/core/*.o)

$(host)/lib/libmruby.a: $(objects)
	rm -f $@
	$(AR) qcs $@ $^

$(host)/%.o: %.c
	$(CC) -std=gnu99 -O1 -fPIC -Iinclude -I$(host)/include -c $< -o $@
