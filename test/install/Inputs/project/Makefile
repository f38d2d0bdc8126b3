CFLAGS = -O1 -MMD
main: main.o heat.o
-include *.d
