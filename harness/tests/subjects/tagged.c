/* A collision history of ten tagged slots, row_index must equal SDLPoP with no ledger. It computes the flags
 * from the tiles and coordinates, so that every member of popdiff_scan is tested. */

#include <string.h>

#include "popdiff.h"

static signed char rooms[3][10], previous_rooms[10], row, left, right;
static unsigned char flags[3][10], previous_flags[10];

static int get_slot_index(int col) { return (col + 200) % 10; }

static void invalidate_history(void) {
    memset(rooms, -1, sizeof rooms);
    memset(previous_rooms, -1, sizeof previous_rooms);
    row = -1;
}

static void reset_history(void) {
    memset(flags, 0, sizeof flags);
    memset(previous_flags, 0, sizeof previous_flags);
    left = right = 0;
}

static unsigned char compute_flags(const struct popdiff_scan *scan, int row_index, int index) {
    static const signed char edges[][3] = {{4, 10, 13}, {7, 10, 13}, {12, 10, 13}, {13, 0, 3}, {18, -1, 0}, {20, 0, 13}};
    int edge_index, x = scan->first_x + 14 * index, wall_left = 0xFF, wall_right = 0;
    for (edge_index = 0; edge_index < 6; edge_index++) {
        if (edges[edge_index][0] != scan->tiles[row_index][index]) continue;
        wall_left = x + edges[edge_index][1];
        wall_right = x + edges[edge_index][2];
    }
    return (wall_left < scan->body_right ? POPDIFF_LEFT_EDGE : 0) | (wall_right > scan->body_left ? POPDIFF_RIGHT_EDGE : 0);
}

static void record_scan(const struct popdiff_scan *scan, struct popdiff_contact *contact) {
    int row_delta = scan->row - row, row_index, col, slot;
    int source_row = row_delta == 0 || row_delta == 3 || row_delta == -3 ? POPDIFF_OWN_ROW
                     : row_delta == -1 || row_delta == 2                 ? POPDIFF_ROW_ABOVE
                                                                         : POPDIFF_ROW_BELOW;
    memcpy(previous_rooms, rooms[source_row], 10);
    memcpy(previous_flags, flags[source_row], 10);
    memset(rooms, -1, sizeof rooms);
    row = scan->row;
    left = scan->left;
    right = scan->right;
    for (row_index = 0; row_index < 3; row_index++) {
        for (col = left; col <= right; col++) {
            rooms[row_index][get_slot_index(col)] = (signed char)scan->rooms[row_index][col - left];
            flags[row_index][get_slot_index(col)] = compute_flags(scan, row_index, col - left);
        }
    }
    for (slot = 9; slot >= 0; slot--) {
        int new_flags = flags[0][slot] & ~previous_flags[slot];
        if (rooms[0][slot] < 0 || rooms[0][slot] != previous_rooms[slot]) continue;
        col = left + get_slot_index(slot - left);
        if (new_flags & POPDIFF_LEFT_EDGE) contact->left_edge = (signed char)col;
        if (new_flags & POPDIFF_RIGHT_EDGE) contact->right_edge = (signed char)col;
    }
}

static unsigned char is_inside_gate(signed char col) {
    return (flags[0][get_slot_index(col)] & previous_flags[get_slot_index(col)]) == 0xFF;
}

static unsigned char is_overlapped(signed char col) {
    return flags[0][get_slot_index(col)] == 0xFF && rooms[0][get_slot_index(col)] >= 0;
}

static const struct popdiff_field fields[] = {
    POPDIFF_FIELD("left_checked_col", left),
    POPDIFF_FIELD("right_checked_col", right),
    POPDIFF_FIELD("prev_collision_row", row),
    POPDIFF_FIELD("prev_coll_room", previous_rooms),
    POPDIFF_FIELD("prev_coll_flags", previous_flags),
    POPDIFF_FIELD("curr_row_coll_room", rooms[POPDIFF_OWN_ROW]),
    POPDIFF_FIELD("curr_row_coll_flags", flags[POPDIFF_OWN_ROW]),
    POPDIFF_FIELD("above_row_coll_room", rooms[POPDIFF_ROW_ABOVE]),
    POPDIFF_FIELD("above_row_coll_flags", flags[POPDIFF_ROW_ABOVE]),
    POPDIFF_FIELD("below_row_coll_room", rooms[POPDIFF_ROW_BELOW]),
    POPDIFF_FIELD("below_row_coll_flags", flags[POPDIFF_ROW_BELOW]),
    POPDIFF_END,
};

#ifndef SIDE_EXIT_CALLBACK
#define SIDE_EXIT_CALLBACK 0
#endif

const struct popdiff_history popdiff_history = {
    POPDIFF_ABI, fields, 0, {SIDE_EXIT_CALLBACK, 0}, {0, 0}, reset_history, invalidate_history, 0, record_scan,
    is_inside_gate, is_overlapped, 0,
};
