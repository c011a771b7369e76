; A whole game that has only the clock, for pasmo. clock.toml describes it to popdiff.
;
;     pasmo --hex clock.asm clock.hex clock.sym
;     popdiff check --subject z80:clock.toml

TICKS_PER_MINUTE equ 719
RESTART_BIT	equ 5

	org 8000h

new_game:
	ld hl, 60
	ld (minutes), hl
	jr reload_ticks

; C = the keys. Returns A = 0 if the time is up.
play_frame:
	ld a, 1
	bit RESTART_BIT, c
	ret nz
	ld hl, (ticks)
	dec hl
	ld (ticks), hl
	ld a, h
	or l
	ret nz
	ld hl, minutes
	dec (hl)
	ld a, (hl)
reload_ticks:
	ld hl, TICKS_PER_MINUTE
	ld (ticks), hl
	ret

minutes:	dw 0
ticks:		dw 0
level_number:	db 0
