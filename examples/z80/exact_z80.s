; `record_scan` and `overlaps_both_edges` of exact.c, for sdasz80 and the calling convention __sdcccall(1).
; The code uses neither the index registers nor the alternate registers, and does not modify itself.

	.module	exact_z80
	.globl	_rows, _span, _previous_span, _last_row

SLOT_COUNT = 10
SCAN_WIDTH = 140		; POPDIFF_SCAN_WIDTH, the distance between two rows of a scan

; The layout of `struct row`, and the offsets of the four in `rows`.
FIRST_ROOM = 10
LAST_ROOM = 11
ROW_SIZE = 12
ABOVE = ROW_SIZE
BELOW = 2 * ROW_SIZE
PREVIOUS = 3 * ROW_SIZE

	.area	_DATA

first_col:	.ds	1	; the screen column in `span.first_slot`
result:		.ds	2	; the `contact` argument
open_edges:	.ds	1	; the edges that this scan has not reported yet

	.area	_CODE

; HL = scan, DE = contact.
_record_scan::
	ld	(result), de
	ld	a, #0xFF
	ld	(open_edges), a
	inc	hl
	inc	hl
	inc	hl
	push	hl
	ld	a, (hl)			; scan->row
	ld	hl, #_last_row
	ld	c, (hl)
	ld	(hl), a
	sub	a, c
	ld	hl, #_rows
	call	nz, select_row
	ld	de, #_rows + PREVIOUS
	.rept	ROW_SIZE
	ldi
	.endm
	ld	hl, (_span)
	ld	(_previous_span), hl
	pop	hl

	inc	hl
	ld	e, (hl)			; scan->left
	inc	hl
	ld	a, (hl)			; scan->right
	inc	hl			; scan->flags
	ld	b, #0
	sub	a, e
	cp	a, #SLOT_COUNT
	jr	nc, clip_scan
store_span:				; HL = flags, E = first column, A = slot count - 1, B = 0
	inc	a
	ld	d, a
	ld	a, e
	ld	(first_col), a
	cp	a, #SLOT_COUNT
	call	nc, wrap_column
	ld	e, a
	ld	(_span), de

	push	hl
	ld	c, #SCAN_WIDTH
	add	hl, bc
	add	hl, bc
	add	hl, bc			; scan->rooms
	ld	a, (hl)
	ld	(_rows + FIRST_ROOM), a
	add	hl, bc
	ld	a, (hl)
	ld	(_rows + ABOVE + FIRST_ROOM), a
	add	hl, bc
	ld	a, (hl)
	ld	(_rows + BELOW + FIRST_ROOM), a
	ld	a, #SLOT_COUNT
	sub	a, e			; the number of slots before the seam
	cp	a, d
	jr	c, store_two_stretches
	ld	a, d
	pop	hl

; Compares a stretch with the previous row, and stores it. HL = flags, E = first slot, A = slot count. The rows are
; copied in alternate directions, so that the distance from the end of one to the start of the next is constant.
store_stretch::
	ld	b, a
	ld	c, a
	ld	a, e
	add	a, #<(_rows + PREVIOUS)
	ld	e, a
	adc	a, #>(_rows + PREVIOUS)
	sub	a, e
	ld	d, a
1$:	ld	a, (de)
	cpl
	and	a, (hl)
	call	nz, report_edges
	inc	hl
	inc	de
	djnz	1$
	dec	hl
	ld	a, e
	sub	a, #PREVIOUS + 1
	ld	e, a			; the last slot in the kid's row
	jr	nc, 2$
	dec	d
2$:	ld	a, c
	lddr
	ld	c, #SCAN_WIDTH + 1
	add	hl, bc
	ex	de, hl
	ld	c, #ROW_SIZE + 1
	add	hl, bc
	ex	de, hl
	ld	c, a
	ldir
	ld	c, #SCAN_WIDTH - 1
	add	hl, bc
	ex	de, hl
	ld	c, #ROW_SIZE - 1
	add	hl, bc
	ex	de, hl
	ld	c, a
	lddr
	ret

; The scan is empty, or has more than ten columns, of which the last ten are stored. A = right - left.
clip_scan:
	ld	c, a
	ld	a, e
	xor	a, #0x80
	add	a, c			; carries if right < left
	jr	nc, 1$
	xor	a, a
	ld	(_span + 1), a
	ret
1$:	ld	a, c
	sub	a, #SLOT_COUNT - 1
	ld	c, a
	add	hl, bc
	add	a, e
	ld	e, a
	ld	a, #SLOT_COUNT - 1
	jr	store_span

; HL = the first room of the row below, DE = span, A = the number of slots before the seam, B = 0.
; The top of the stack is the address of the flags.
store_two_stretches::
	ld	c, a
	add	hl, bc
	push	bc
	ld	bc, #-SCAN_WIDTH
	ld	a, (hl)
	ld	(_rows + BELOW + LAST_ROOM), a
	add	hl, bc
	ld	a, (hl)
	ld	(_rows + ABOVE + LAST_ROOM), a
	add	hl, bc
	ld	a, (hl)
	ld	(_rows + LAST_ROOM), a
	pop	bc
	pop	hl
	push	hl
	add	hl, bc
	ld	a, d
	sub	a, c
	ld	d, c
	push	de
	ld	e, b
	call	store_stretch		; the slots after the seam, which are the lowest
	pop	de
	pop	hl
	ld	a, d
	jp	store_stretch

; A = the change of row, which is not 0. Returns the stored row that has become the kid's in HL, which is `rows` before.
select_row::
	cp	a, #3
	ret	z
	cp	a, #-3
	ret	z
	ld	hl, #_rows + ABOVE
	cp	a, #2
	ret	z
	inc	a
	ret	z
	ld	hl, #_rows + BELOW
	ret

; A = a screen column outside 0 to 9. Returns its slot in A.
wrap_column::
	or	a, a
	jp	p, 2$
1$:	add	a, #SLOT_COUNT
	ret	c
	jr	1$
2$:	sub	a, #SLOT_COUNT
	jr	nc, 2$
	add	a, #SLOT_COUNT
	ret

; A = the new edges, DE = the slot in the previous row. Slots come in ascending order, and the first one with each edge
; is reported. Preserves BC, DE and HL.
report_edges::
	push	hl
	ld	hl, #open_edges
	and	a, (hl)
	jr	z, 5$
	push	de
	ld	d, a
	ld	a, e
	sub	a, #<(_rows + PREVIOUS)
	ld	e, a
	ld	hl, (_previous_span)
	sub	a, l
	jr	nc, 1$
	add	a, #SLOT_COUNT
	cp	a, h
	ld	a, (_rows + PREVIOUS + LAST_ROOM)
	jr	2$
1$:	cp	a, h
	ld	a, (_rows + PREVIOUS + FIRST_ROOM)
2$:	jr	nc, 4$			; not in the previous scan
	ld	h, a
	ld	a, (_span)
	ld	l, a
	ld	a, e
	sub	a, l
	ld	e, a			; the distance from the first column
	ld	a, (_rows + FIRST_ROOM)
	jr	nc, 3$
	ld	a, e
	add	a, #SLOT_COUNT
	ld	e, a
	ld	a, (_rows + LAST_ROOM)
3$:	cp	a, h
	call	z, store_contact
4$:	pop	de
5$:	pop	hl
	ret

; A = the room, D = the new edges, E = the distance from the first column.
store_contact::
	rla
	ret	c			; a room above 127
	ld	hl, #open_edges
	ld	a, d
	xor	a, (hl)
	ld	(hl), a
	ld	a, (first_col)
	add	a, e
	ld	hl, (result)
	bit	0, d
	jr	z, 1$
	ld	(hl), a
1$:	bit	7, d
	ret	z
	inc	hl
	ld	(hl), a
	ret

; A = a screen column. Returns 1 or 0 in A.
_overlaps_both_edges::
	cp	a, #SLOT_COUNT
	call	nc, wrap_column
	ld	e, a
	xor	a, a
	ld	d, a
	ld	hl, #_rows
	add	hl, de
	ld	c, (hl)
	inc	c
	ret	nz
	ld	a, e
	ld	hl, (_span)
	sub	a, l
	jr	nc, 1$
	add	a, #SLOT_COUNT
1$:	cp	a, h
	ld	a, d
	rla
	ret
