// Renders the marks of the timeline, and converts pointer positions to ticks.

/** The SVG path of the mark of each event kind, relative to the top of its side. Other kinds use `other`. */
const MARK_PATHS = { other: "m0 3.5v3", room: "m0 1.5v7", guard: "m0 2.5v5", bump: "m0 5h0", death: "m0 5h0" };
/** A press selects a mark that is at most this many pixels away. */
const SNAP_DISTANCE = { mouse: 8, touch: 22 };

/**
 * Emits one SVG path per side and event kind, so that the element count is independent of the run length.
 * @type {(item: Item, details: Details) => void}
 */
function renderTimeline(item, details) {
  const [svg, { stopTick }, { firstTick }] = [getElement("#timeline-events", SVGSVGElement), item, details];
  const width = Math.max(getLastTick(item, details) - firstTick, 1);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `${firstTick} 0 ${width} 20`);
  if (stopTick !== null) {
    appendSvgElement(svg, "rect", {
      class: "uncompared",
      x: stopTick,
      width: firstTick + width - stopTick,
      height: 20,
    });
    appendSvgElement(svg, "path", { class: "divergence", d: `M${stopTick} -2v24` });
  }
  const eventsByKind = Object.groupBy(eventList.matches, ({ kind }) => (kind in MARK_PATHS ? kind : "other"));
  SIDES.forEach((sideName, side) => {
    for (const [kind, markPath] of Object.entries(MARK_PATHS)) {
      const events = (eventsByKind[kind] ?? []).filter(({ sides }) => sides.includes(side));
      const d = events.map(({ tick }) => `M${tick} ${side * 10}${markPath}`).join("");
      appendSvgElement(svg, "path", { class: `${kind} of-${sideName}`, d });
    }
  });
}

/**
 * Returns the tick of the mark that is nearest to the pointer, if it is within `snapDistance` pixels, or else the
 * tick under the pointer. Among close marks, a larger one has priority, as it covers the smaller ones.
 * @type {(item: Item, pointerEvent: PointerEvent, snapDistance: number) => number}
 */
function getPointerTick({ stopTick }, { clientX, clientY }, snapDistance) {
  const svg = getElement("#timeline-events", SVGSVGElement);
  const [bounds, viewBox] = [svg.getBoundingClientRect(), svg.viewBox.baseVal];
  const tickWidth = bounds.width / viewBox.width;
  const pointerTick = viewBox.x + (clientX - bounds.left) / tickWidth;
  const side = clientY < bounds.top + bounds.height / 2 ? 0 : 1;
  const marks = eventList.matches
    .filter(({ sides }) => sides.includes(side))
    .map(({ tick, kind }) => ({ tick, penalty: kind in MARK_PATHS ? 1 : 3 }));
  if (stopTick !== null) marks.push({ tick: stopTick, penalty: 0 });
  const [nearest] = marks
    .map((mark) => ({ ...mark, distance: Math.abs(mark.tick - pointerTick) * tickWidth }))
    .filter(({ distance }) => distance <= snapDistance)
    .sort((first, second) => first.distance + first.penalty - second.distance - second.penalty);
  return nearest?.tick ?? Math.round(pointerTick);
}
