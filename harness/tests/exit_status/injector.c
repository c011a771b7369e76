/* The clock of clock.c, with faults that environment variables select. They apply to a run whose seed % 8 is 0 or 1.
 *
 * DEFECT_TICK   From this tick on, rem_tick is 100 too low.
 * FAILURE       crash, hang, exit, truncate or wrong-cell, at FAILURE_TICK, unless the seed is 8.
 *               frozen: the clock of every run stops. abort-at-exit: the process aborts after its last run. */

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static int inject_faults(void);
#define FRAME_HOOK if (!inject_faults()) return 0
#define SHOULD_FLUSH_ROWS 1
#include "../subjects/clock.c"

static int read_number(const char *name) {
    const char *text = getenv(name);
    return text ? atoi(text) : -1;
}

static int is_failure(const char *name) {
    const char *failure = getenv("FAILURE");
    return failure && !strcmp(failure, name);
}

/* Returns 0 to end the run. */
static int inject_faults(void) {
    static int is_exit_handler_set;
    if (is_failure("abort-at-exit") && !is_exit_handler_set) is_exit_handler_set = !atexit(abort);
    if (is_failure("frozen")) ticks = 720;
    if (seed % 8 > 1) return 1;
    if (frame_count == read_number("DEFECT_TICK")) ticks -= 100;
    if (frame_count != read_number("FAILURE_TICK") || seed == 8) return 1;
    if (is_failure("crash")) raise(SIGSEGV);
    if (is_failure("hang")) raise(SIGSTOP);
    if (is_failure("exit")) exit(0);
    if (is_failure("wrong-cell")) minutes--;
    return !is_failure("truncate");
}
