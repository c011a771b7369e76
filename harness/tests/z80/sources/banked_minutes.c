#pragma bank 2

int count_minute(int minutes) __banked { return minutes - 1; }
