/* popdiff.h: the interface between popdiff and a port of Prince of Persia, for `--subject lib:PATH` and
 * `--subject z80:IMAGE.ihx`.
 *
 * A library defines one of two constants: `popdiff_game` for a complete game, or `popdiff_history` for
 * only a collision history, which then runs inside popdiff's own port. It needs no import library.
 *
 * The library is loaded in a separate process and called from one thread, so it may keep its state in
 * globals and write to stdout and stderr. This header has no includes, and supports a 16-bit `int`.
 *
 * For a Z80 image, link the same source by `sdcc -mz80` with an empty `main`.
 */

#ifndef POPDIFF_H
#define POPDIFF_H

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this interface. Bit 7 marks a Z80 build with the calling convention __sdcccall(0). */
#if defined __SDCC && (!defined __SDCCCALL || __SDCCCALL == 0)
#define POPDIFF_ABI 0x81
#else
#define POPDIFF_ABI 1
#endif

/* A variable that popdiff reads after every frame. `name` is a trace column. `size` is 1, 2, 4 or 8 for
 * an integer, and must equal the size of the column for an array. The name "level" denotes the 2305
 * bytes of the level, from which popdiff computes both level hashes. POPDIFF_END terminates a list. */
struct popdiff_field {
    const char *name;
    const void *address;
    unsigned size;
};

#define POPDIFF_FIELD(name, variable) {name, &(variable), sizeof(variable)}
#define POPDIFF_END {0, 0, 0}

#define POPDIFF_LEVEL_SIZE 2305

/* The offset in a level of the link from `room` to its neighbour on `side`. Room 0 is solid and has no links. */
#define POPDIFF_LINK(room, side) (1948 + 4 * (room) + (side))
#define POPDIFF_LINK_LEFT 0
#define POPDIFF_LINK_RIGHT 1
#define POPDIFF_LINK_UP 2
#define POPDIFF_LINK_DOWN 3

/* ---- Complete game ---- */

/* The key bits of one frame, in the replay encoding. Example test: (keys & POPDIFF_SIDEWAYS) == POPDIFF_LEFT. */
#define POPDIFF_SIDEWAYS 0x03
#define POPDIFF_RIGHT 0x01
#define POPDIFF_LEFT 0x03
#define POPDIFF_VERTICAL 0x0C
#define POPDIFF_DOWN 0x04
#define POPDIFF_UP 0x0C
#define POPDIFF_SHIFT 0x10
#define POPDIFF_RESTART 0x20
#define POPDIFF_TUNE_ENDED 0x40

/* A setting of SDLPoP.ini that differs from its default. A null `name` terminates a list. */
struct popdiff_option {
    const char *name;
    long value;
};

/* The inputs of one run. All pointers stay valid until the run ends. */
struct popdiff_run {
    const unsigned char *levels[16];      /* indexed by level number; null for a missing level */
    const struct popdiff_option *options; /* empty if the game lacks "options" */
    const unsigned char *state;           /* a replay's saved state; null if the game lacks "saves" */
    unsigned state_size;
    unsigned long seed;
    unsigned char level;                  /* the number of the first level */
    unsigned char room, row, col;         /* the start position, also stored in that level's bytes */
    signed char facing;                   /* -1 left, 0 right */
};

struct popdiff_game {
    unsigned char abi; /* POPDIFF_ABI */
    const struct popdiff_field *fields;
    const char *lacks; /* unimplemented features, such as "guards chompers"; or null */

    /* Initialises the state before the first frame. Must reset all state of earlier runs. */
    void (*start)(const struct popdiff_run *run);
    /* Advances one frame with `keys`. Returns 0 if the game ended in that frame, and 1 otherwise. */
    unsigned char (*step)(unsigned char keys);
};

/* ---- Collision history only ---- */

/* Collision flags: the edges of a tile that the kid overlaps. */
#define POPDIFF_LEFT_EDGE 0x0F
#define POPDIFF_RIGHT_EDGE 0xF0

/* The row indices of a scan, relative to the kid's row. */
#define POPDIFF_OWN_ROW 0
#define POPDIFF_ROW_ABOVE 1
#define POPDIFF_ROW_BELOW 2

#define POPDIFF_SCAN_WIDTH 140
#define POPDIFF_NO_COLUMN 127

/* The collision scan of one frame. Columns are screen columns: the kid's room spans 0 to 9.
 * The arrays are indexed by [row index][column - left]. */
struct popdiff_scan {
    const unsigned char *level; /* the current 2305 bytes of the level */
    unsigned char room;
    signed char row;
    signed char left, right; /* the first and last column, at most 11; as low as -128 far off screen */
    unsigned char flags[3][POPDIFF_SCAN_WIDTH];
    unsigned char rooms[3][POPDIFF_SCAN_WIDTH];

    /* Inputs for a history that computes the flags itself. */
    unsigned char tiles[3][POPDIFF_SCAN_WIDTH];
    short first_x;               /* the x of the left edge of the first column's tile; each is 14 wide */
    short body_left, body_right; /* the left and right x of the kid's collision box */
};

/* The columns of the edges that the kid newly overlaps. Both are initialised to POPDIFF_NO_COLUMN. */
struct popdiff_contact {
    signed char left_edge, right_edge;
};

/* The history of a saved state, in SDLPoP's layout: ten slots, indexed by the tile's column in its own room. */
struct popdiff_saved {
    const unsigned char *level;
    unsigned char room; /* the kid's room */
    signed char row;    /* the kid's row in the last scan */
    unsigned char flags[3][10], previous_flags[10];
    signed char rooms[3][10], previous_rooms[10]; /* room tags; -1 for a slot that was not scanned */
};

/* The values of `at_side_exit` and `at_vertical_exit`. */
#define POPDIFF_CALL_NOTHING 0
#define POPDIFF_CALL_INVALIDATE 1
#define POPDIFF_CALL_SHIFT 2

struct popdiff_history {
    unsigned char abi; /* POPDIFF_ABI */
    const struct popdiff_field *fields; /* collision history fields only; or null */
    const char *lacks;                  /* as in popdiff_game */

    /* The callbacks that your game invokes when the kid leaves a room, in call order. */
    unsigned char at_side_exit[2];
    unsigned char at_vertical_exit[2];

    /* Called at the start of a run. Must reset all state of earlier runs. */
    void (*reset)(void);
    /* Called at a level start or a teleport. The next scan must report no newly overlapped edge. */
    void (*invalidate)(void);
    /* Adds `columns` to all screen columns: 10 after a left exit, -10 after a right exit, otherwise 0. */
    void (*shift)(signed char columns);
    /* Stores `scan`, and writes the newly overlapped edges to `contact`. Not called while the kid turns. */
    void (*record)(const struct popdiff_scan *scan, struct popdiff_contact *contact);
    /* Returns whether the kid overlapped both edges of `col` in both of the last two scans. Used for gate pushes. */
    unsigned char (*is_wedged)(signed char col);
    /* Returns whether the kid overlaps both edges of `col`, which is from -4 to 11. Used for chomper hits. */
    unsigned char (*is_straddled)(signed char col);
    /* Loads the history from `saved`. If null, the subject lacks "saves", and replays are skipped. */
    void (*adopt)(const struct popdiff_saved *saved);
};

#ifdef __GNUC__
#define POPDIFF_EXPORT __attribute__((visibility("default")))
#else
#define POPDIFF_EXPORT
#endif

extern POPDIFF_EXPORT const struct popdiff_game popdiff_game;
extern POPDIFF_EXPORT const struct popdiff_history popdiff_history;

#ifdef __cplusplus
}
#endif

#endif
