// Renders one side's room as an SVG diagram, with the collision history slots below their columns.

/** The rows of the collision history, in the order of the rows of a `CollisionView`. */
const HISTORY_ROWS = ["previous", "current", "above", "below"];
/** The collision flags of a tile's left and right edge. */
const EDGE_MASKS = [0x0f, 0xf0];
/** Geometry in game units. `originX` is the x at which column 0 starts, and `floorY` is the y of row 0's floor. */
const GAME = { columnWidth: 14, originX: 65, rowHeight: 63, floorY: 55, floorThickness: 8 };
/** Tile modifier values. */
const MODIFIER = { gateOpen: 188, doorOpen: 43, chomperClosed: 2 };
/** Geometry in SVG units. */
const LAYOUT = { labelWidth: 62, columnWidth: 32, roomTop: 18, roomHeight: 200, lineHeight: 21 };
/** The range of game y coordinates that the diagram shows. */
const VISIBLE_Y = { top: -22, bottom: 204 };

/** @type {(x: number) => number} */
const toSvgX = (x) => ((x - GAME.originX) * LAYOUT.columnWidth) / GAME.columnWidth;
/** @type {(y: number) => number} */
const toSvgY = (y) => LAYOUT.roomTop + ((y - VISIBLE_Y.top) * LAYOUT.roomHeight) / (VISIBLE_Y.bottom - VISIBLE_Y.top);
/** @type {(y: number) => number} */
const toClampedSvgY = (y) => toSvgY(Math.min(Math.max(y, VISIBLE_Y.top), VISIBLE_Y.bottom));
/** @type {(col: number) => number} */
const getTileX = (col) => GAME.originX + col * GAME.columnWidth;
/** @type {(row: number) => number} */
const getFloorY = (row) => GAME.floorY + row * GAME.rowHeight;

/**
 * Appends a rectangle given in game units, clipped to `VISIBLE_Y`.
 * @type {(parent: Element, className: string, left: number, right: number, top: number, bottom: number) => Element}
 */
function appendRectangle(parent, className, left, right, top, bottom) {
  const [svgTop, svgBottom] = [top, bottom].map(toClampedSvgY);
  return appendSvgElement(parent, "rect", {
    class: className,
    x: toSvgX(left),
    width: Math.max(0, toSvgX(right) - toSvgX(left)),
    y: svgTop,
    height: svgBottom - svgTop,
  });
}

/** @type {(collision: CollisionView, rowIndex: number) => Slot[]} */
const getSlots = ([, , rows], rowIndex) => getPoolValue(rows[rowIndex]);

/**
 * Returns the flags of screen column `col` that are set in the current row and clear in the previous row, or 0
 * unless both slots are valid.
 * @type {(collision: CollisionView, col: number) => number}
 */
function getNewEdges(collision, col) {
  const [previous, current] = [0, 1].map((rowIndex) =>
    getSlots(collision, rowIndex).find(([slotCol]) => slotCol === col),
  );
  return previous?.[2] && current?.[2] ? current[1] & ~previous[1] : 0;
}

/**
 * `tileCode` has the tile number in its low 5 bits and the modifier above them.
 * @type {(parent: Element, tileCode: number, col: number, row: number, newEdges: number) => void}
 */
function renderTile(parent, tileCode, col, row, newEdges) {
  const [{ name, hasFloor, edges }, modifier] = [report.tiles[tileCode & 31], tileCode >> 5];
  if (name === "empty") return;
  const [left, floorY] = [getTileX(col), getFloorY(row)];
  const [right, top, bottom] = [left + GAME.columnWidth, floorY - GAME.floorY, floorY + GAME.floorThickness];
  const tile = appendSvgElement(parent, "g", { "data-tile": name, "data-col": col, "data-row": row });
  appendSvgElement(tile, "title", {}, `${name}, row ${row}, column ${col}${modifier ? `, modifier ${modifier}` : ""}`);
  if (hasFloor) appendRectangle(tile, name === "loose floor" ? "floor loose" : "floor", left, right, floorY, bottom);
  if (name === "wall") {
    appendRectangle(tile, "wall", left, right, top, bottom);
  } else if (name === "door") {
    const gap = Math.min(modifier, MODIFIER.doorOpen);
    appendRectangle(tile, "door", left, right + GAME.columnWidth, top + 5, floorY - gap);
  } else if (edges) {
    // The gap below a gate is the clearance that the game compares with the height of a character.
    const gap = name === "gate" ? (Math.min(modifier, MODIFIER.gateOpen) >> 2) + 6 : 0;
    const isOpenChomper = name === "chomper" && (modifier & 0x7f) !== MODIFIER.chomperClosed;
    const padding = name === "chomper" ? 1 : 0;
    const obstacleBottom = isOpenChomper ? top + 12 : floorY - gap;
    appendRectangle(tile, "obstacle", left + edges[0] - padding, left + edges[1] + padding, top, obstacleBottom);
  }
  edges?.forEach((offset, edgeIndex) => {
    const [x, className] = [toSvgX(left + offset), newEdges & EDGE_MASKS[edgeIndex] ? "edge new" : "edge"];
    const [y1, y2] = [top, floorY].map(toClampedSvgY);
    appendSvgElement(tile, "line", { class: className, x1: x, x2: x, y1, y2 });
  });
  if (!["floor", "wall", "gate", "door, right half"].includes(name) && row >= 0 && row < 3) {
    const label = name.replace(/^(open|clos)ing button/, "$1er").split(/[ ,]/)[0];
    const [x, y] = [toSvgX(left + GAME.columnWidth / 2), toSvgY(floorY - 3)];
    appendSvgElement(tile, "text", { class: "tile-name", transform: `translate(${x} ${y}) rotate(-90)` }, label);
  }
}

/** @type {(parent: Element, className: string, char: CharView | null) => void} */
function renderChar(parent, className, char) {
  if (!char) return;
  // `y` is an unsigned byte, so it wraps around above the screen. Without `y`, use the floor of `row`.
  const signedY = char.y !== null && char.y > 230 && (char.row ?? 0) <= 0 ? char.y - 256 : char.y;
  const bottomY = signedY ?? (char.row === null ? null : getFloorY(char.row));
  const group = appendSvgElement(parent, "g", { class: className, "data-x": char.x });
  if (bottomY === null || !char.collisionBox) {
    const [top, bottom] = bottomY === null ? [VISIBLE_Y.top, VISIBLE_Y.bottom] : [bottomY - 20, bottomY];
    appendRectangle(group, "box", char.x - 0.5, char.x + 0.5, top, bottom);
    return;
  }
  const { left, right, height } = char.collisionBox;
  appendRectangle(group, "box", Math.min(left, right), Math.max(left, right), bottomY - height, bottomY);
  if (className === "other-kid") return;
  const [x, y] = [toSvgX((left + right) / 2), toSvgY(bottomY - height / 2)];
  const arrowPath = char.isFacingLeft ? "m3 -4l-7 4l7 4z" : "m-3 -4l7 4l-7 4z";
  appendSvgElement(group, "path", { d: `M${x} ${y}${arrowPath}` });
}

/** @type {(parent: Element, collision: CollisionView, mismatches: SlotPosition[]) => void} */
function renderSlots(parent, collision, mismatches) {
  HISTORY_ROWS.forEach((rowName, rowIndex) => {
    const y = LAYOUT.roomTop + LAYOUT.roomHeight + LAYOUT.lineHeight * (rowIndex + 1);
    const [width, height] = [LAYOUT.columnWidth - 3, LAYOUT.lineHeight - 3];
    for (const [col, flags, isValid, roomTag] of getSlots(collision, rowIndex)) {
      const x = col * LAYOUT.columnWidth + 1.5;
      const markIndex = mismatches.findIndex((position) => position[0] === rowName && position[1] === col);
      const slotClass = `slot${isValid ? "" : " invalid"}${markIndex < 0 ? "" : " mismatch"}${markIndex ? "" : " cause"}`;
      const slot = appendSvgElement(parent, "g", { class: slotClass, "data-row": rowName, "data-col": col });
      const tagText = roomTag === null ? "" : roomTag < 0 ? ", no tag" : `, tagged room ${roomTag}`;
      appendSvgElement(slot, "title", {}, `${rowName} flags, column ${col}${tagText}${isValid ? "" : ", invalid"}`);
      appendSvgElement(slot, "rect", { class: "cell", x, y, width, height });
      EDGE_MASKS.forEach((mask, edgeIndex) => {
        if (!(isValid && flags & mask)) return;
        const flagClass = rowName === "current" && getNewEdges(collision, col) & mask ? "flag new" : "flag";
        appendSvgElement(slot, "rect", { class: flagClass, x: x + edgeIndex * (width - 4), y, width: 4, height });
      });
      appendSvgElement(slot, "text", { x: x + width / 2, y: y + height / 2 }, flags.toString(16).padStart(2, "0"));
    }
  });
}

/**
 * Returns the first of `columnCount` visible columns: centered on the room, then scrolled to include the kid.
 * @type {(view: FrameView, columnCount: number) => number}
 */
function getFirstVisibleColumn({ kid }, columnCount) {
  const kidCol = kid ? Math.floor((kid.x - GAME.originX) / GAME.columnWidth) : 5;
  const firstCol = Math.min(Math.max(5 - columnCount / 2, kidCol + 4 - columnCount), kidCol - 2);
  return Math.min(Math.max(firstCol, report.firstColumn), 10 - report.firstColumn - columnCount);
}

/**
 * @param {SVGSVGElement} svg
 * @param {FrameView | null} view
 * @param {FrameView | null} otherView The other side's frame. Its tiles are used if `view` has none.
 * @param {SlotPosition[]} mismatches The slots to highlight. The first is the one that the cause names.
 * @param {number} columnCount The number of visible columns.
 */
function renderFrame(svg, view, otherView, mismatches, columnCount) {
  const { labelWidth, columnWidth, roomTop, roomHeight, lineHeight } = LAYOUT;
  const [width, roomBottom] = [columnCount * columnWidth, roomTop + roomHeight];
  const height = roomBottom + lineHeight * (HISTORY_ROWS.length + 1);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${labelWidth + width} ${height}`);
  if (!view) return;
  const { kid, collision } = view;
  const isSameRoom = otherView !== null && (view.room ?? otherView.room) === otherView.room;
  // Both sides show the same columns, unless their first columns are more than 2 apart.
  const [ownCol, otherCol] = [view, isSameRoom ? otherView : view].map((side) =>
    getFirstVisibleColumn(side, columnCount),
  );
  const sharedCol = Math.abs(ownCol - otherCol) <= 2 ? Math.round((ownCol + otherCol) / 2) : ownCol;
  // The slot that the cause names is visible even if it is far from the kid.
  const causeCol = mismatches[0]?.[1] ?? sharedCol;
  const firstCol = Math.min(Math.max(sharedCol, causeCol + 1 - columnCount), causeCol);
  const endCol = firstCol + columnCount;
  const viewBox = `${firstCol * columnWidth} 0 ${width} ${height}`;
  const viewport = appendSvgElement(svg, "svg", { x: labelWidth, width, height, viewBox });
  appendRectangle(viewport, "outside", getTileX(firstCol), getTileX(endCol), VISIBLE_Y.top, VISIBLE_Y.bottom);
  appendRectangle(viewport, "inside", getTileX(0), getTileX(10), 0, 3 * GAME.rowHeight);
  if (collision && collision[0] <= collision[1]) {
    const [left, right] = collision;
    const bounds = { x: left * columnWidth, width: (right + 1 - left) * columnWidth, y: roomTop, height };
    appendSvgElement(viewport, "rect", { class: "scan", ...bounds, "data-columns": `${left} to ${right}` });
  }

  const tiles = view.tiles ?? (isSameRoom ? otherView.tiles : null);
  const tileGroup = appendSvgElement(viewport, "g", { class: view.tiles ? "tiles" : "tiles fallback" });
  tiles?.rows.forEach((poolIndex, index) => {
    const [row, tileCodes] = [index - 1, /** @type {number[]} */ (getPoolValue(poolIndex))];
    for (let col = firstCol; col < endCol; col++) {
      const newEdges = collision && row === kid?.row ? getNewEdges(collision, col) : 0;
      renderTile(tileGroup, tileCodes[col - report.firstColumn], col, row, newEdges);
    }
  });
  [-1, 5, 11].forEach((col, roomIndex) => {
    const room = tiles ? tiles.rooms[roomIndex] : roomIndex === 1 ? view.room : null;
    const attributes = { class: "label middle", x: col * columnWidth, y: roomTop / 2 };
    if (room !== null && col > firstCol && col < endCol)
      appendSvgElement(viewport, "text", attributes, room ? `room ${room}` : "no room");
  });
  for (const x of [0, 10 * columnWidth]) {
    appendSvgElement(viewport, "line", { class: "seam", x1: x, x2: x, y1: 0, y2: height });
  }
  for (let col = firstCol; col < endCol; col++) {
    const attributes = { class: "label middle", x: (col + 0.5) * columnWidth, y: roomBottom + lineHeight / 2 };
    appendSvgElement(viewport, "text", attributes, `${col}`);
  }

  renderChar(viewport, "guard", view.guard);
  if (isSameRoom && JSON.stringify(otherView.kid) !== JSON.stringify(kid))
    renderChar(viewport, "other-kid", otherView.kid);
  renderChar(viewport, "kid", kid);
  if (collision) renderSlots(viewport, collision, mismatches);

  /** @type {(text: string, y: number) => Element} */
  const appendLabel = (text, y) => appendSvgElement(svg, "text", { class: "label end", x: labelWidth - 6, y }, text);
  for (const row of [0, 1, 2]) appendLabel(`row ${row}`, toSvgY(getFloorY(row) - GAME.floorY / 2));
  appendLabel("column", roomBottom + lineHeight / 2);
  HISTORY_ROWS.forEach((rowName, rowIndex) => {
    if (collision && getSlots(collision, rowIndex).length > 0)
      appendLabel(rowName, roomBottom + lineHeight * (rowIndex + 1.5) - 1);
  });
}
