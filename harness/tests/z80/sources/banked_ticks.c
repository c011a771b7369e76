#pragma bank 1

extern int rem_min, rem_tick;

int count_minute(int minutes) __banked;

unsigned char count_tick(unsigned char keys) __banked {
    if (!(keys & 0x20) && --rem_tick == 0) {
        rem_min = count_minute(rem_min);
        rem_tick = 719;
    }
    return rem_min != 0;
}
