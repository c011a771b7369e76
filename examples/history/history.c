/* The fourteen-slot collision history of ledger entry D-1, written as for an 8-bit CPU.
 *
 *     popdiff header > popdiff.h
 *     cc -shared -fPIC -I. history.c -o history.so
 *     popdiff check --subject lib:history.so --ledger impl_diff.md
 *
 * Two macros inject bugs at a side exit: -DBUG_GATE_PASS_1 omits the shift, and -DWRONG_ORDER shifts before
 * invalidating.
 */

#include <string.h>

#include "popdiff.h"

typedef unsigned char u8;
typedef signed char s8;

#define FIRST_COL (-2)
#define LAST_COL 11
#define SLOT_COUNT 14
#define SLOT_INDEX(col) ((u8)((col) - FIRST_COL))
#define BOTH_EDGES (POPDIFF_LEFT_EDGE | POPDIFF_RIGHT_EDGE)

struct bounds {
    s8 left, right;
};

/* The state of the last scan that `invalidate_history` clears. */
struct scan_state {
    struct bounds bounds;
    s8 row;
    u8 starts_before_window; /* whether the scan started at column -3, which has no slot */
};

static const struct scan_state NO_SCAN = {{0, -1}, -1, 0};

static u8 rows[3][SLOT_COUNT], previous_flags[SLOT_COUNT];
static struct scan_state last_scan, scan_before_invalidate;
static struct bounds previous_bounds;
static u8 last_room;
static s8 shift_total; /* the sum of the shifts since the last scan, in columns */

static u8 bounds_contain(const struct bounds *bounds, s8 col) { return bounds->left <= col && col <= bounds->right; }

/* Converts the screen column `col` to the tile's column in its own room, from 0 to 9. */
static s8 to_room_column(s8 col) {
    while (col < 0) col += 10;
    while (col > 9) col -= 10;
    return col;
}

static u8 get_neighbour(const u8 *level, u8 room, u8 side) {
    return room == 0 || POPDIFF_LINK(room, side) >= POPDIFF_LEVEL_SIZE ? 0 : level[POPDIFF_LINK(room, side)];
}

/* Returns the room that contains `col` and `row`, which are relative to `room`. */
static u8 get_room_at(const u8 *level, u8 room, s8 col, s8 row) {
    for (; row < 0; row += 3) room = get_neighbour(level, room, POPDIFF_LINK_UP);
    for (; col < 0; col += 10) room = get_neighbour(level, room, POPDIFF_LINK_LEFT);
    for (; col > 9; col -= 10) room = get_neighbour(level, room, POPDIFF_LINK_RIGHT);
    for (; row > 2; row -= 3) room = get_neighbour(level, room, POPDIFF_LINK_DOWN);
    return room;
}

static void reset_history(void) {
    memset(rows, 0, sizeof rows);
    memset(previous_flags, 0, sizeof previous_flags);
    last_scan = NO_SCAN;
    scan_before_invalidate = NO_SCAN;
    previous_bounds = NO_SCAN.bounds;
    last_room = 0;
    shift_total = 0;
}

static void invalidate_history(void) {
    scan_before_invalidate = last_scan;
    last_scan = NO_SCAN;
}

/* Moves the four slots around one seam, and the bounds, by `columns` (10 or -10). It copies only two slots,
 * because `store_scan` has already written the other two. */
static void move_slots(s8 columns) {
    u8 from = columns > 0 ? SLOT_INDEX(0) : SLOT_INDEX(8), row_index;
    for (row_index = 0; row_index < 3; row_index++) memcpy(&rows[row_index][from + columns], &rows[row_index][from], 2);
    last_scan.bounds.left += columns;
    last_scan.bounds.right += columns;
    if (columns > 0 && last_scan.starts_before_window) last_scan.bounds.left = 7;
    shift_total += columns;
}

/* Restores the state that `invalidate_history` cleared on room entry, then moves the slots if the bounds cross the seam. */
static void shift_history(s8 columns) {
    last_scan = scan_before_invalidate;
    if (columns > 0 ? bounds_contain(&last_scan.bounds, -1) || bounds_contain(&last_scan.bounds, -2)
                    : bounds_contain(&last_scan.bounds, 10)) {
        move_slots(columns);
    }
}

/* Narrows `previous_bounds` to the columns that `scan` covers and whose room is unchanged. */
static void narrow_previous_bounds(const struct popdiff_scan *scan, s8 source_row) {
    struct bounds narrowed = {0, -1};
    u8 has_column = 0;
    s8 col;
    for (col = previous_bounds.left; col <= previous_bounds.right; col++) {
        if (col < FIRST_COL || col < scan->left || col > scan->right) continue;
        if (get_room_at(scan->level, last_room, col - shift_total, source_row) != scan->rooms[POPDIFF_OWN_ROW][col - scan->left]) {
            continue;
        }
        if (!has_column) narrowed.left = col;
        narrowed.right = col;
        has_column = 1;
    }
    previous_bounds = narrowed;
}

/* Copies the stored row that corresponds to `scan->row` into `previous_flags`. */
static void copy_previous_row(const struct popdiff_scan *scan) {
    s8 row_delta = scan->row - last_scan.row, offset = 1;
    u8 source_index = POPDIFF_ROW_BELOW;
    if (row_delta == 0 || row_delta == 3 || row_delta == -3) {
        source_index = POPDIFF_OWN_ROW;
        offset = 0;
    } else if (row_delta == -1 || row_delta == 2) {
        source_index = POPDIFF_ROW_ABOVE;
        offset = -1;
    }
    memcpy(previous_flags, rows[source_index], SLOT_COUNT);
    previous_bounds = last_scan.bounds;
    if (scan->room != last_room || row_delta != 0 || shift_total != 0) narrow_previous_bounds(scan, last_scan.row + offset);
}

static void store_scan(const struct popdiff_scan *scan) {
    u8 row_index;
    s8 col;
    last_room = scan->room;
    last_scan.row = scan->row;
    last_scan.starts_before_window = scan->left == -3;
    shift_total = 0;
    last_scan.bounds.left = scan->left < FIRST_COL ? FIRST_COL : scan->left;
    last_scan.bounds.right = scan->right > LAST_COL ? LAST_COL : scan->right;
    for (row_index = 0; row_index < 3; row_index++) {
        u8 *row = rows[row_index];
        if (last_scan.starts_before_window) row[SLOT_INDEX(7)] = POPDIFF_LEFT_EDGE;
        for (col = last_scan.bounds.left; col <= last_scan.bounds.right; col++) {
            row[SLOT_INDEX(col)] = row[SLOT_INDEX(to_room_column(col))] = scan->flags[row_index][col - scan->left];
        }
    }
}

/* Sets `*contact_col` to `col` if it is unset, or if `col` has the lower column in its own room. */
static void update_contact(s8 *contact_col, s8 col) {
    if (*contact_col == POPDIFF_NO_COLUMN || to_room_column(col) < to_room_column(*contact_col)) *contact_col = col;
}

static void record_scan(const struct popdiff_scan *scan, struct popdiff_contact *contact) {
    s8 col;
    /* A bump into room 0 can shift the kid's x by one room width without a room exit. */
    if (last_scan.bounds.left <= last_scan.bounds.right) {
        if (scan->left >= last_scan.bounds.left + 6) move_slots(10);
        else if (scan->left <= last_scan.bounds.left - 6) move_slots(-10);
    }
    copy_previous_row(scan);
    store_scan(scan);
    for (col = last_scan.bounds.left; col <= last_scan.bounds.right; col++) {
        u8 new_edges = bounds_contain(&previous_bounds, col) ? rows[POPDIFF_OWN_ROW][SLOT_INDEX(col)] & ~previous_flags[SLOT_INDEX(col)] : 0;
        if (new_edges & POPDIFF_LEFT_EDGE) update_contact(&contact->left_edge, col);
        if (new_edges & POPDIFF_RIGHT_EDGE) update_contact(&contact->right_edge, col);
    }
}

static u8 is_inside_gate(s8 col) {
    u8 slot = SLOT_INDEX(to_room_column(col));
    return (rows[POPDIFF_OWN_ROW][slot] & previous_flags[slot]) == BOTH_EDGES;
}

static u8 overlaps_both_edges(s8 col) {
    return col >= FIRST_COL && bounds_contain(&last_scan.bounds, col) && rows[POPDIFF_OWN_ROW][SLOT_INDEX(col)] == BOTH_EDGES;
}

/* Converts SDLPoP's ten tagged slots in `saved` to fourteen slots and bounds. */
static void load_saved_history(const struct popdiff_saved *saved) {
    u8 row_index, has_column = 0;
    s8 col;
    reset_history();
    last_room = saved->room;
    last_scan.row = saved->row;
    for (col = FIRST_COL; col <= LAST_COL; col++) {
        u8 slot = (u8)to_room_column(col);
        previous_flags[SLOT_INDEX(col)] = saved->previous_flags[slot];
        for (row_index = 0; row_index < 3; row_index++) rows[row_index][SLOT_INDEX(col)] = saved->flags[row_index][slot];
        if (saved->rooms[POPDIFF_OWN_ROW][slot] != (s8)get_room_at(saved->level, last_room, col, last_scan.row)) continue;
        if (!has_column) last_scan.bounds.left = col;
        last_scan.bounds.right = col;
        has_column = 1;
    }
}

static const struct popdiff_field fields[] = {
    POPDIFF_FIELD("prev_collision_row", last_scan.row),
    POPDIFF_FIELD("window_left", last_scan.bounds.left),
    POPDIFF_FIELD("window_right", last_scan.bounds.right),
    POPDIFF_FIELD("window_prev_left", previous_bounds.left),
    POPDIFF_FIELD("window_prev_right", previous_bounds.right),
    POPDIFF_FIELD("window_prev_flags", previous_flags),
    POPDIFF_FIELD("window_curr_flags", rows[POPDIFF_OWN_ROW]),
    POPDIFF_END,
};

const struct popdiff_history popdiff_history = {
    POPDIFF_ABI,
    fields,
    0,
#if defined BUG_GATE_PASS_1
    {POPDIFF_CALL_INVALIDATE, POPDIFF_CALL_NOTHING},
#elif defined WRONG_ORDER
    {POPDIFF_CALL_SHIFT, POPDIFF_CALL_INVALIDATE},
#else
    {POPDIFF_CALL_INVALIDATE, POPDIFF_CALL_SHIFT},
#endif
    {POPDIFF_CALL_NOTHING, POPDIFF_CALL_NOTHING},
    reset_history,
    invalidate_history,
    shift_history,
    record_scan,
    is_inside_gate,
    overlaps_both_edges,
    load_saved_history,
};
