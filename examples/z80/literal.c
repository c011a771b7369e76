/* The collision history of the Sprinter port, as its own entry D-1 describes it: fourteen slots by screen column, the
 * bounds of the scan in place of room tags, a shift at a side exit, and invalidation at every other room entry.
 *
 * It differs visibly from SDLPoP. impl_diff.md has one entry for each cause.
 */

#include <string.h>

#include "popdiff.h"

typedef unsigned char u8;
typedef signed char s8;

#define FIRST_COL (-2)
#define LAST_COL 11
#define SLOT_COUNT 14
#define SLOT_INDEX(col) ((u8)((col) - FIRST_COL))
/* "Already overlapping", which the port writes as 3. */
#define BOTH_EDGES (POPDIFF_LEFT_EDGE | POPDIFF_RIGHT_EDGE)
/* The value of `last_row` while the history is invalid. */
#define NO_ROW 127

static u8 rows[3][SLOT_COUNT], previous_flags[SLOT_COUNT];
static s8 left, right, previous_left, previous_right;
static s8 last_row, row_before_invalidate;

static void reset_history(void) {
    memset(rows, 0, sizeof rows);
    memset(previous_flags, 0, sizeof previous_flags);
    left = previous_left = 0;
    right = previous_right = -1;
    last_row = row_before_invalidate = NO_ROW;
}

static void invalidate_history(void) {
    row_before_invalidate = last_row;
    last_row = NO_ROW;
}

/* Undoes the invalidation of the room entry, and moves the three rows and the bounds by `columns` (10 or -10). */
static void shift_history(s8 columns) {
    u8 *row;
    last_row = row_before_invalidate;
    for (row = (u8 *)rows; row != (u8 *)rows + sizeof rows; row += SLOT_COUNT) {
        if (columns > 0) {
            memcpy(row + 10, row, SLOT_COUNT - 10);
            memset(row, BOTH_EDGES, 10);
        } else {
            memcpy(row, row + 10, SLOT_COUNT - 10);
            memset(row + SLOT_COUNT - 10, BOTH_EDGES, 10);
        }
    }
    left += columns;
    right += columns;
}

/* Copies the stored row that has become the kid's `row` to `previous_flags`, with its bounds. */
static void copy_previous_row(s8 row) {
    s8 row_delta = row - last_row;
    if (last_row == NO_ROW) {
        memset(previous_flags, BOTH_EDGES, SLOT_COUNT);
    } else if (row_delta == 0 || row_delta == 3 || row_delta == -3) {
        memcpy(previous_flags, rows[POPDIFF_OWN_ROW], SLOT_COUNT);
    } else if (row_delta == -1 || row_delta == 2) {
        memcpy(previous_flags, rows[POPDIFF_ROW_ABOVE], SLOT_COUNT);
    } else {
        memcpy(previous_flags, rows[POPDIFF_ROW_BELOW], SLOT_COUNT);
    }
    previous_left = left;
    previous_right = right;
    last_row = row;
}

/* Stores the columns from `left` to `right`. `flags` points to column `left` of the kid's row in a scan. */
static void store_rows(const u8 *flags) {
    u8 *slots = rows[POPDIFF_OWN_ROW] + SLOT_INDEX(left);
    u8 column_count = right - left + 1;
    memcpy(slots, flags, column_count);
    memcpy(slots + SLOT_COUNT, flags + POPDIFF_SCAN_WIDTH, column_count);
    memcpy(slots + 2 * SLOT_COUNT, flags + 2 * POPDIFF_SCAN_WIDTH, column_count);
}

/* Compares the columns that are in both scans, from right to left. */
static void find_new_edges(struct popdiff_contact *contact) {
    s8 first_col = left > previous_left ? left : previous_left;
    s8 col = right < previous_right ? right : previous_right;
    for (; col >= first_col; col--) {
        u8 new_edges = rows[POPDIFF_OWN_ROW][SLOT_INDEX(col)] & ~previous_flags[SLOT_INDEX(col)];
        if (!new_edges) continue;
        if (new_edges & POPDIFF_LEFT_EDGE) contact->left_edge = col;
        if (new_edges & POPDIFF_RIGHT_EDGE) contact->right_edge = col;
    }
}

static void record_scan(const struct popdiff_scan *scan, struct popdiff_contact *contact) {
    const u8 *flags = scan->flags[POPDIFF_OWN_ROW];
    copy_previous_row(scan->row);
    left = scan->left;
    right = scan->right;
    if (left < FIRST_COL) {
        flags += (u8)(FIRST_COL - left);
        left = FIRST_COL;
    }
    if (right < left) return;
    store_rows(flags);
    find_new_edges(contact);
}

static u8 is_inside_gate(s8 col) {
    u8 slot = SLOT_INDEX(col);
    return slot < SLOT_COUNT && (u8)(rows[POPDIFF_OWN_ROW][slot] & previous_flags[slot]) == BOTH_EDGES;
}

static u8 overlaps_both_edges(s8 col) {
    u8 slot = SLOT_INDEX(col);
    if (slot >= SLOT_COUNT || rows[POPDIFF_OWN_ROW][slot] != BOTH_EDGES) return 0;
    return last_row != NO_ROW && left <= col && col <= right;
}

/* The port has no saved states. This function lets it play the same runs as the other histories. */
static void load_saved_history(const struct popdiff_saved *saved) {
    u8 row_index, slot, scanned_count = 0;
    s8 col;
    reset_history();
    last_row = saved->row;
    for (col = FIRST_COL; col <= LAST_COL; col++) {
        slot = (u8)(col + 10) % 10;
        previous_flags[SLOT_INDEX(col)] = saved->previous_flags[slot];
        for (row_index = 0; row_index < 3; row_index++)
            rows[row_index][SLOT_INDEX(col)] = saved->flags[row_index][slot];
        if (saved->rooms[POPDIFF_OWN_ROW][slot] < 0) continue;
        /* A slot that two screen columns share belongs to the inner one if its tag is the kid's room. */
        if ((saved->rooms[POPDIFF_OWN_ROW][slot] == (s8)saved->room) != (col >= 0 && col <= 9)) continue;
        if (scanned_count++ == 0) left = col;
        right = col;
    }
}

const struct popdiff_history popdiff_history = {
    POPDIFF_ABI,
    0,
    0,
    {POPDIFF_CALL_INVALIDATE, POPDIFF_CALL_SHIFT},
    {POPDIFF_CALL_INVALIDATE, POPDIFF_CALL_NOTHING},
    reset_history,
    invalidate_history,
    shift_history,
    record_scan,
    is_inside_gate,
    overlaps_both_edges,
    load_saved_history,
};
