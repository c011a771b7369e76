/* A collision history that gives SDLPoP's answers, with two room tags in a row instead of ten.
 *
 * The flags are in SDLPoP's ten slots, indexed by the tile's column in its own room, so a room exit needs no call.
 * Of a wider scan only the last ten columns keep their slots. Ten adjacent columns cross at most one seam, so a scan is
 * at most two stretches of adjacent slots, and each stretch of a row lies in one room:
 *
 *     slot    0 1 2 3 4 5 6 7 8 9
 *     room    B B . . . . . A A A      first_slot = 7, slot_count = 5, first_room = A, last_room = B
 *
 * Each stretch is stored by block copies, and no tag is ever cleared. A slot's room is computed only if its flags have
 * a new edge. With HAS_ASSEMBLY, exact_z80.s replaces the two functions that run in every frame.
 */

#include <string.h>

#include "popdiff.h"

typedef unsigned char u8;
typedef signed char s8;

#define SLOT_COUNT 10
#define BOTH_EDGES (POPDIFF_LEFT_EDGE | POPDIFF_RIGHT_EDGE)
#define NO_ROOM (-1)
/* The index in `rows` of the row that the latest scan was compared with. */
#define PREVIOUS_ROW 3

struct row {
    u8 flags[SLOT_COUNT];
    s8 first_room, last_room; /* the rooms of the slots from `first_slot` to 9, and of those below `first_slot` */
};

/* The slots of a scan, which wrap from 9 to 0. */
struct span {
    u8 first_slot, slot_count;
};

struct row rows[4];
struct span span, previous_span;
s8 last_row;

static u8 get_slot_index(s8 col) {
    while (col < 0) col += SLOT_COUNT;
    while (col >= SLOT_COUNT) col -= SLOT_COUNT;
    return col;
}

#ifdef HAS_ASSEMBLY

void record_scan(const struct popdiff_scan *scan, struct popdiff_contact *contact);
u8 overlaps_both_edges(s8 col);

#else

/* The arguments of `report_edges` that are constant during a scan. */
static s8 first_col;
static struct popdiff_contact *result;

/* Returns the number of columns from the one in `first_slot` to the one in `slot`. */
static u8 get_distance(u8 first_slot, u8 slot) {
    return slot >= first_slot ? slot - first_slot : slot + SLOT_COUNT - first_slot;
}

/* Reports the `new_edges` of `slot` if both scans have that slot in the same room. A room above 127 never matches. */
static void report_edges(u8 slot, u8 new_edges) {
    s8 room, col;
    if (get_distance(previous_span.first_slot, slot) >= previous_span.slot_count) return;
    room = slot >= span.first_slot ? rows[POPDIFF_OWN_ROW].first_room : rows[POPDIFF_OWN_ROW].last_room;
    if (room < 0) return;
    if (room != (slot >= previous_span.first_slot ? rows[PREVIOUS_ROW].first_room : rows[PREVIOUS_ROW].last_room))
        return;
    col = first_col + get_distance(span.first_slot, slot);
    if (new_edges & POPDIFF_LEFT_EDGE) result->left_edge = col;
    if (new_edges & POPDIFF_RIGHT_EDGE) result->right_edge = col;
}

/* Stores `slot_count` columns of three rows from `flags`. Lower slots are reported later, so they take precedence. */
static void store_stretch(const u8 *flags, u8 first_slot, u8 slot_count) {
    u8 slot = first_slot + slot_count;
    memcpy(rows[POPDIFF_OWN_ROW].flags + first_slot, flags, slot_count);
    memcpy(rows[POPDIFF_ROW_ABOVE].flags + first_slot, flags + POPDIFF_SCAN_WIDTH, slot_count);
    memcpy(rows[POPDIFF_ROW_BELOW].flags + first_slot, flags + 2 * POPDIFF_SCAN_WIDTH, slot_count);
    do {
        u8 new_edges;
        slot--;
        new_edges = rows[POPDIFF_OWN_ROW].flags[slot] & ~rows[PREVIOUS_ROW].flags[slot];
        if (new_edges) report_edges(slot, new_edges);
    } while (slot != first_slot);
}

/* Copies the stored row that has become the kid's `row` to the previous row, with its span. */
static void copy_previous_row(s8 row) {
    s8 row_delta = row - last_row;
    if (row_delta == 0 || row_delta == 3 || row_delta == -3) {
        memcpy(&rows[PREVIOUS_ROW], &rows[POPDIFF_OWN_ROW], sizeof(struct row));
    } else if (row_delta == -1 || row_delta == 2) {
        memcpy(&rows[PREVIOUS_ROW], &rows[POPDIFF_ROW_ABOVE], sizeof(struct row));
    } else {
        memcpy(&rows[PREVIOUS_ROW], &rows[POPDIFF_ROW_BELOW], sizeof(struct row));
    }
    previous_span.first_slot = span.first_slot;
    previous_span.slot_count = span.slot_count;
    last_row = row;
}

/* Stores the columns of `span`. `flags` and `rooms` point to its first column in the kid's row of a scan. */
static void store_span(const u8 *flags, const u8 *rooms) {
    u8 count_before_seam = SLOT_COUNT - span.first_slot;
    rows[POPDIFF_OWN_ROW].first_room = rooms[0];
    rows[POPDIFF_ROW_ABOVE].first_room = rooms[POPDIFF_SCAN_WIDTH];
    rows[POPDIFF_ROW_BELOW].first_room = rooms[2 * POPDIFF_SCAN_WIDTH];
    if (span.slot_count <= count_before_seam) {
        store_stretch(flags, span.first_slot, span.slot_count);
        return;
    }
    rooms += count_before_seam;
    rows[POPDIFF_OWN_ROW].last_room = rooms[0];
    rows[POPDIFF_ROW_ABOVE].last_room = rooms[POPDIFF_SCAN_WIDTH];
    rows[POPDIFF_ROW_BELOW].last_room = rooms[2 * POPDIFF_SCAN_WIDTH];
    store_stretch(flags, span.first_slot, count_before_seam);
    store_stretch(flags + count_before_seam, 0, span.slot_count - count_before_seam);
}

static void record_scan(const struct popdiff_scan *scan, struct popdiff_contact *contact) {
    u8 skipped_count = 0;
    result = contact;
    copy_previous_row(scan->row);
    first_col = scan->left;
    if (scan->right < first_col) {
        span.slot_count = 0;
        return;
    }
    span.slot_count = scan->right - first_col + 1;
    if (span.slot_count > SLOT_COUNT) {
        skipped_count = span.slot_count - SLOT_COUNT;
        span.slot_count = SLOT_COUNT;
        first_col += skipped_count;
    }
    span.first_slot = get_slot_index(first_col);
    store_span(scan->flags[POPDIFF_OWN_ROW] + skipped_count, scan->rooms[POPDIFF_OWN_ROW] + skipped_count);
}

static u8 overlaps_both_edges(s8 col) {
    u8 slot = get_slot_index(col);
    return rows[POPDIFF_OWN_ROW].flags[slot] == BOTH_EDGES && get_distance(span.first_slot, slot) < span.slot_count;
}

#endif

/* As in SDLPoP, a slot that was not scanned keeps its flags, and they count here. */
static u8 is_inside_gate(s8 col) {
    u8 slot = get_slot_index(col);
    return (u8)(rows[POPDIFF_OWN_ROW].flags[slot] & rows[PREVIOUS_ROW].flags[slot]) == BOTH_EDGES;
}

static void invalidate_history(void) {
    span.slot_count = 0;
    last_row = -1;
}

static void reset_history(void) {
    memset(rows, 0, sizeof rows);
    span.first_slot = 0;
    invalidate_history();
}

/* The span starts at the highest scanned slot whose tags differ from those of the slot before it. */
static void load_saved_history(const struct popdiff_saved *saved) {
    u8 row_index, slot;
    reset_history();
    last_row = saved->row;
    for (slot = 0; slot < SLOT_COUNT; slot++) {
        u8 is_scanned = 0, is_start = 0;
        for (row_index = 0; row_index < 3; row_index++) {
            const s8 *rooms = saved->rooms[row_index];
            if (rooms[slot] != NO_ROOM) is_scanned = 1;
            if (slot > 0 && rooms[slot] != rooms[slot - 1]) is_start = 1;
        }
        span.slot_count += is_scanned;
        if (is_scanned && is_start) span.first_slot = slot;
    }
    for (row_index = 0; row_index < 3; row_index++) {
        memcpy(rows[row_index].flags, saved->flags[row_index], SLOT_COUNT);
        rows[row_index].first_room = saved->rooms[row_index][span.first_slot];
        rows[row_index].last_room = saved->rooms[row_index][0];
    }
    memcpy(rows[PREVIOUS_ROW].flags, saved->previous_flags, SLOT_COUNT);
}

static const struct popdiff_field fields[] = {
    POPDIFF_FIELD("prev_collision_row", last_row),
    POPDIFF_FIELD("prev_coll_flags", rows[PREVIOUS_ROW].flags),
    POPDIFF_FIELD("curr_row_coll_flags", rows[POPDIFF_OWN_ROW].flags),
    POPDIFF_FIELD("above_row_coll_flags", rows[POPDIFF_ROW_ABOVE].flags),
    POPDIFF_FIELD("below_row_coll_flags", rows[POPDIFF_ROW_BELOW].flags),
    POPDIFF_END,
};

const struct popdiff_history popdiff_history = {
    POPDIFF_ABI,
    fields,
    0,
    {POPDIFF_CALL_NOTHING, POPDIFF_CALL_NOTHING},
    {POPDIFF_CALL_NOTHING, POPDIFF_CALL_NOTHING},
    reset_history,
    invalidate_history,
    0,
    record_scan,
    is_inside_gate,
    overlaps_both_edges,
    load_saved_history,
};
