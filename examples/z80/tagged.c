/* A collision history with SDLPoP's layout: ten slots in each row, indexed by the tile's column in its own room, and
 * each tagged with that room. It needs no ledger, and its slots are compared with SDLPoP's byte for byte.
 */

#include <string.h>

#include "popdiff.h"

typedef unsigned char u8;
typedef signed char s8;

#define SLOT_COUNT 10
#define BOTH_EDGES (POPDIFF_LEFT_EDGE | POPDIFF_RIGHT_EDGE)
#define NO_ROOM (-1)

struct row {
    u8 flags[SLOT_COUNT];
    s8 rooms[SLOT_COUNT];
};

static struct row rows[3], previous;
static s8 last_row;
/* The screen column that each scanned slot holds. */
static s8 slot_columns[SLOT_COUNT];

static u8 get_slot_index(s8 col) {
    while (col < 0) col += SLOT_COUNT;
    while (col >= SLOT_COUNT) col -= SLOT_COUNT;
    return col;
}

static void clear_tags(void) {
    memset(rows[POPDIFF_OWN_ROW].rooms, NO_ROOM, SLOT_COUNT);
    memset(rows[POPDIFF_ROW_ABOVE].rooms, NO_ROOM, SLOT_COUNT);
    memset(rows[POPDIFF_ROW_BELOW].rooms, NO_ROOM, SLOT_COUNT);
}

static void invalidate_history(void) {
    clear_tags();
    memset(previous.rooms, NO_ROOM, SLOT_COUNT);
    last_row = -1;
}

static void reset_history(void) {
    memset(rows, 0, sizeof rows);
    memset(&previous, 0, sizeof previous);
    invalidate_history();
}

/* Copies the stored row that has become the kid's `row` to `previous`. */
static void copy_previous_row(s8 row) {
    s8 row_delta = row - last_row;
    const struct row *source = &rows[POPDIFF_ROW_BELOW];
    if (row_delta == 0 || row_delta == 3 || row_delta == -3) source = &rows[POPDIFF_OWN_ROW];
    if (row_delta == -1 || row_delta == 2) source = &rows[POPDIFF_ROW_ABOVE];
    memcpy(&previous, source, sizeof previous);
    last_row = row;
}

static void store_scan(const struct popdiff_scan *scan) {
    s8 col = scan->left, right = scan->right;
    u8 slot = get_slot_index(col), index = 0;
    for (; col <= right; col++, index++) {
        rows[POPDIFF_OWN_ROW].flags[slot] = scan->flags[POPDIFF_OWN_ROW][index];
        rows[POPDIFF_OWN_ROW].rooms[slot] = scan->rooms[POPDIFF_OWN_ROW][index];
        rows[POPDIFF_ROW_ABOVE].flags[slot] = scan->flags[POPDIFF_ROW_ABOVE][index];
        rows[POPDIFF_ROW_ABOVE].rooms[slot] = scan->rooms[POPDIFF_ROW_ABOVE][index];
        rows[POPDIFF_ROW_BELOW].flags[slot] = scan->flags[POPDIFF_ROW_BELOW][index];
        rows[POPDIFF_ROW_BELOW].rooms[slot] = scan->rooms[POPDIFF_ROW_BELOW][index];
        slot_columns[slot] = col;
        if (++slot == SLOT_COUNT) slot = 0;
    }
}

static void find_new_edges(struct popdiff_contact *contact) {
    u8 slot = SLOT_COUNT;
    while (slot--) {
        u8 new_edges;
        s8 room = rows[POPDIFF_OWN_ROW].rooms[slot];
        if (room < 0 || room != previous.rooms[slot]) continue;
        new_edges = rows[POPDIFF_OWN_ROW].flags[slot] & ~previous.flags[slot];
        if (new_edges & POPDIFF_LEFT_EDGE) contact->left_edge = slot_columns[slot];
        if (new_edges & POPDIFF_RIGHT_EDGE) contact->right_edge = slot_columns[slot];
    }
}

static void record_scan(const struct popdiff_scan *scan, struct popdiff_contact *contact) {
    copy_previous_row(scan->row);
    clear_tags();
    store_scan(scan);
    find_new_edges(contact);
}

static u8 is_inside_gate(s8 col) {
    u8 slot = get_slot_index(col);
    return (u8)(rows[POPDIFF_OWN_ROW].flags[slot] & previous.flags[slot]) == BOTH_EDGES;
}

static u8 overlaps_both_edges(s8 col) {
    u8 slot = get_slot_index(col);
    return rows[POPDIFF_OWN_ROW].flags[slot] == BOTH_EDGES && rows[POPDIFF_OWN_ROW].rooms[slot] >= 0;
}

static void load_saved_history(const struct popdiff_saved *saved) {
    u8 row_index;
    for (row_index = 0; row_index < 3; row_index++) {
        memcpy(rows[row_index].flags, saved->flags[row_index], SLOT_COUNT);
        memcpy(rows[row_index].rooms, saved->rooms[row_index], SLOT_COUNT);
    }
    memcpy(previous.flags, saved->previous_flags, SLOT_COUNT);
    memcpy(previous.rooms, saved->previous_rooms, SLOT_COUNT);
    last_row = saved->row;
}

static const struct popdiff_field fields[] = {
    POPDIFF_FIELD("prev_collision_row", last_row),
    POPDIFF_FIELD("prev_coll_room", previous.rooms),
    POPDIFF_FIELD("prev_coll_flags", previous.flags),
    POPDIFF_FIELD("curr_row_coll_room", rows[POPDIFF_OWN_ROW].rooms),
    POPDIFF_FIELD("curr_row_coll_flags", rows[POPDIFF_OWN_ROW].flags),
    POPDIFF_FIELD("above_row_coll_room", rows[POPDIFF_ROW_ABOVE].rooms),
    POPDIFF_FIELD("above_row_coll_flags", rows[POPDIFF_ROW_ABOVE].flags),
    POPDIFF_FIELD("below_row_coll_room", rows[POPDIFF_ROW_BELOW].rooms),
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
