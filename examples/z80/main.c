/* SDCC's start-up code calls `main`. popdiff stops there, and calls the functions of `popdiff_history` itself. */

int main(void) { return 0; }
