# Builds each history for the host (build/NAME.so) and for the Z80 (build/NAME.ihx).

BUILD ?= build
INCLUDE ?= ../../include
CFLAGS ?= -O2 -Wall -Wextra
SDCC ?= sdcc
SDAS ?= sdasz80
SDCCFLAGS ?= --debug --opt-code-speed

HISTORIES = literal tagged exact history
VPATH = ../history

all: host z80
host: $(HISTORIES:%=$(BUILD)/%.so)
z80: $(HISTORIES:%=$(BUILD)/%.ihx) $(BUILD)/exact_c.ihx

$(BUILD)/%.so: %.c $(INCLUDE)/popdiff.h | $(BUILD)
	$(CC) $(CFLAGS) -I$(INCLUDE) -shared -fPIC $< -o $@

$(BUILD)/%.rel: %.c $(INCLUDE)/popdiff.h | $(BUILD)
	$(SDCC) -mz80 $(SDCCFLAGS) -I$(INCLUDE) -c $< -o $@

$(BUILD)/%.ihx: $(BUILD)/%.rel $(BUILD)/main.rel
	$(SDCC) -mz80 $(SDCCFLAGS) $^ -o $@

# exact.ihx has two routines in assembly. exact_c.ihx is the same source as the host's.
$(BUILD)/exact.ihx: $(BUILD)/exact_z80.rel

$(BUILD)/exact.rel: exact.c $(INCLUDE)/popdiff.h | $(BUILD)
	$(SDCC) -mz80 $(SDCCFLAGS) -I$(INCLUDE) -DHAS_ASSEMBLY -c $< -o $@

$(BUILD)/exact_c.rel: exact.c $(INCLUDE)/popdiff.h | $(BUILD)
	$(SDCC) -mz80 $(SDCCFLAGS) -I$(INCLUDE) -c $< -o $@

# With --debug, the linker expects an .adb file beside each object.
$(BUILD)/exact_z80.rel: exact_z80.s | $(BUILD)
	$(SDAS) -o $@ $<
	touch $(@:.rel=.adb)

$(BUILD):
	mkdir -p $@

clean:
	rm -rf $(BUILD)

.PHONY: all host z80 clean
.SECONDARY:
