/* A game that implements only the clock: an executable if EXEC is defined, and otherwise a library.
 * The statement FAILURE_MODE is executed at tick 7 of a run with seed 13. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "popdiff.h"

#ifndef FAILURE_MODE
#define FAILURE_MODE (void)0
#endif
#ifndef FRAME_HOOK
#define FRAME_HOOK (void)0
#endif
#ifndef SHOULD_FLUSH_ROWS
#define SHOULD_FLUSH_ROWS (seed == 13)
#endif
#ifndef ABI
#define ABI POPDIFF_ABI
#endif

#define MISSING_FEATURES "deaths levels story saves"

static unsigned char level_number;
static long minutes;
static int ticks, frame_count;
static unsigned long seed;

static void start_run(const struct popdiff_run *run) {
    const struct popdiff_option *option;
    level_number = run->level;
    seed = run->seed;
    minutes = 60;
    ticks = 719;
    frame_count = 0;
    for (option = run->options; option->name; option++) {
        if (!strcmp(option->name, "start_minutes_left")) minutes = option->value;
        if (!strcmp(option->name, "start_ticks_left")) ticks = (int)option->value;
    }
    if (seed == 99) {
        fprintf(stderr, "start %d %d %d %d, room %d in the level\n", run->room, run->row, run->col, run->facing,
                run->levels[level_number][2112]);
        exit(0);
    }
}

static unsigned char step_frame(unsigned char keys) {
    if (++frame_count == 7 && seed == 13) {
        fputs("\033[2Jinjecting failure\n", stderr);
        FAILURE_MODE;
    }
    FRAME_HOOK;
    if (!(keys & POPDIFF_RESTART) && --ticks == 0) {
        ticks = 719;
        minutes--;
    }
    return minutes != 0;
}

static const struct popdiff_field fields[] = {
    POPDIFF_FIELD("current_level", level_number),
    POPDIFF_FIELD("rem_min", minutes),
    POPDIFF_FIELD("rem_tick", ticks),
#ifdef EXTRA_FIELD
    POPDIFF_FIELD(EXTRA_FIELD, frame_count),
#endif
    POPDIFF_END,
};

const struct popdiff_game popdiff_game = {ABI, fields, MISSING_FEATURES, start_run, step_frame};

#ifdef EXEC
static void print_row(void) {
    printf("%d %ld 0x%x\n", level_number, minutes, (unsigned)ticks);
    if (SHOULD_FLUSH_ROWS) fflush(stdout);
}

int main(void) {
    static char line[1 << 20];
    static const struct popdiff_option no_options = {0, 0};
    struct popdiff_run run = {0};
    const char *key_digits;
    run.options = &no_options;
    puts("popdiff 1\nfields current_level rem_min rem_tick\nlacks options " MISSING_FEATURES "\nready");
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "start %hhu %lu", &run.level, &run.seed) == 2) start_run(&run);
        if (strncmp(line, "keys ", 5)) continue;
        print_row();
        for (key_digits = line + 5; *key_digits != '\n' && step_frame((unsigned char)((*key_digits - '0') << 4)); key_digits += 2) print_row();
        puts("end");
    }
    return 0;
}
#endif
