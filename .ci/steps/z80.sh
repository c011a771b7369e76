# shellcheck shell=bash
start_step "the Z80 examples"
# The tests that need one of these programs are reported as ignored without it.
if install_packages sdcc sdcc-ucsim pasmo make; then
  make --silent --always-make -C examples/z80 BUILD="$PWD/target/z80-examples" \
    CFLAGS="-std=c99 -O2 -pedantic -Wall -Wextra -Werror" SDCCFLAGS="--std-c99 --Werror"
  cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -Iinclude -DHAS_ASSEMBLY examples/z80/exact.c
else
  skip_step "the Z80 examples and their tests, as SDCC or pasmo cannot be installed"
fi
