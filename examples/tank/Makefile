CFLAGS = -O3 -march=native
LDLIBS = -lm
OBJECTS = main.o tank.o update.o

tank: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(OBJECTS) $(LDLIBS) -o $@

$(OBJECTS): tank.h

clean:
	rm -f tank $(OBJECTS)

.PHONY: clean
