/* The resident part of a clock that does not include popdiff.h. Its banks are in window 1 of a Sprinter. */

struct character {
    unsigned char charid, repeat;
};

struct character Kid;
int rem_min, rem_tick;
unsigned char level[2305];

unsigned char count_tick(unsigned char keys) __banked;

unsigned char get_bank(void) __naked { __asm__("get_bank::\n in a, (0xA2)\n ret"); }
void set_bank(void) __naked { __asm__("set_bank::\n out (0xA2), a\n ret"); }

void new_game(void) {
    rem_min = 60;
    rem_tick = 719;
    Kid.charid = 0;
}

unsigned char play_frame(unsigned char keys) { return count_tick(keys); }

int main(void) { return 0; }
