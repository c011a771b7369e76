/* A game that implements only the clock. The statement FAILURE_MODE is executed at tick 7 of a run with seed 13. */

#include "popdiff.h"

#ifndef FAILURE_MODE
#define FAILURE_MODE (void)0
#endif
#ifndef PADDING_SIZE
#define PADDING_SIZE 1
#endif

unsigned char padding[PADDING_SIZE];
static unsigned char level_number, start_room, is_failure_due;
static int minutes, ticks, frame_count;
static unsigned char frames_per_tick = 1;

static unsigned char are_equal(const char *first, const char *second) {
    while (*first && *first == *second) first++, second++;
    return *first == *second;
}

unsigned recurse(unsigned depth) { return depth ? recurse(depth - 1) + depth : 0; }

void fill_large_frame(void) {
    volatile unsigned char buffer[9000];
    buffer[0] = 1;
}

static void start_run(const struct popdiff_run *run) {
    const struct popdiff_option *option;
    level_number = run->level;
    start_room = run->levels[run->level][2112];
    is_failure_due = run->seed == 13;
    minutes = start_room == run->room ? 60 : 0;
    ticks = 719;
    frame_count = 0;
    for (option = run->options; option->name; option++) {
        if (are_equal(option->name, "start_minutes_left")) minutes = (int)option->value;
        if (are_equal(option->name, "start_ticks_left")) ticks = (int)option->value;
    }
}

static unsigned char step_frame(unsigned char keys) {
    if (++frame_count == 7 && is_failure_due) {
        FAILURE_MODE;
    }
    if (!(keys & POPDIFF_RESTART) && (ticks -= frames_per_tick) == 0) {
        ticks = 719;
        if (--minutes == 0) return 0;
    }
    return 1;
}

static const struct popdiff_field fields[] = {
    POPDIFF_FIELD("current_level", level_number),
    POPDIFF_FIELD("rem_min", minutes),
    POPDIFF_FIELD("rem_tick", ticks),
    POPDIFF_END,
};

const struct popdiff_game popdiff_game = {POPDIFF_ABI, fields, "deaths levels story saves", start_run, step_frame};

int main(void) { return 0; }
