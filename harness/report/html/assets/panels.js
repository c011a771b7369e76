// Renders the selected item and tick.

/** Below this width in pixels a diagram shows 10 columns instead of 14, so that the slots stay legible. */
const NARROW_LAYOUT_WIDTH = 430;
const NO_DETAILS_NOTE =
  "This report is too large to have the frames of every run. To step through this one, run its command with --html FILE.";

/** @type {(item: Item) => void} */
function renderItem(item) {
  const { details, stopTick } = item;
  getElement("#run", HTMLElement).dataset.verdict = item.verdict;
  setVisible("#run", true);
  setText("#scenario", item.scenario);
  setText("#headline", item.headline);
  setText("#command", item.command);
  setText("#copy", "Copy");
  setVisible("#reproduction", item.command !== "");
  renderSiblings(item);
  renderEntry(item);
  setVisible("#details", details !== null);
  const cause = details?.cause.join(" ");
  setText("#cause", cause ? `Tick ${stopTick}. ${cause}` : "");
  setText("#notes", details ? listNotes(details).join("\n") : NO_DETAILS_NOTE);
  if (!details) return;

  const lastTick = getLastTick(item, details);
  setText("#text", details.text);
  setVisible("#text-report", details.text !== "");
  setText("#last-tick", `${lastTick}`);
  setText("#divergence", `Go to tick ${stopTick}`);
  setText("#stop-legend", item.isDivergence ? "divergence" : isFailure(item) ? "failure" : "end of the comparison");
  for (const selector of ["#divergence", "#stop-legend"]) setVisible(selector, stopTick !== null);
  for (const selector of ["#scrubber", "#tick"]) {
    Object.assign(getElement(selector, HTMLInputElement), { min: details.firstTick, max: lastTick });
  }
  SIDES.forEach((side, index) => {
    setText(`#timeline-labels .${side}`, details.sideNames[index]);
    setText(`#${side} b`, details.sideNames[index]);
  });
  loadEvents(details);
  renderTimeline(item, details);
}

/** @type {(details: Details) => string[]} */
function listNotes(details) {
  const errors = getTimelines(details).flatMap(({ error }, side) =>
    error ? [`Playback of ${details.sideNames[side]} failed: ${error}`] : [],
  );
  return [...details.notes, ...errors];
}

/**
 * Renders a link to each item of the run of `item`, if there are several.
 * @type {(item: Item) => void}
 */
function renderSiblings(item) {
  const siblings = getSiblings(item);
  const links = siblings.map((sibling) => {
    const attributes = { href: formatUrlFragment(sibling), "data-item": sibling.index, title: sibling.group.title };
    const badge = createElement("span", { class: `badge ${sibling.verdict}` }, sibling.verdict);
    return createElement(
      "a",
      { ...attributes, "aria-current": `${sibling === item}` },
      badge,
      ` tick ${sibling.stopTick}`,
    );
  });
  getElement("#siblings", HTMLElement).replaceChildren(...(links.length > 1 ? ["This run has", ...links] : []));
}

/**
 * Renders the ledger entry that matches the divergence of `item`, or else the one that maps its collision history.
 * @type {(item: Item) => void}
 */
function renderEntry({ entryId, mappingId }) {
  const entry = report.entries.find(({ id }) => id === (entryId ?? mappingId));
  Object.assign(getElement("#entry", HTMLDetailsElement), { hidden: !entry, open: entryId !== null });
  if (!entry) return;
  setText("#entry summary", `${entryId ? "Listed under" : "Compared through"} ${entry.id}: ${entry.title}`);
  const body = getElement("#entry div", HTMLElement);
  body.replaceChildren(...entry.blocks.map(([name, text]) => createElement(name, {}, text)));
  body.scrollTop = 0;
}

/**
 * Returns the text and the CSS class of the badge that describes the comparison at `tick`.
 * @type {(item: Item, tick: number) => [string, string]}
 */
function describeComparison(item, tick) {
  if (tick === item.stopTick && item.isDivergence) {
    return item.entryId ? [`the sides differ, as ${item.entryId} says`, item.verdict] : ["the sides differ", "failed"];
  }
  if (item.stopTick !== null && tick >= item.stopTick) return ["not compared", ""];
  const hasDiverged = getSiblings(item).some(({ isDivergence, stopTick }) => isDivergence && (stopTick ?? 0) <= tick);
  return hasDiverged ? ["since an earlier divergence", ""] : ["the sides agree", "agreed"];
}

/** @type {(item: Item, details: Details, tick: number) => void} */
function renderTick(item, details, tick) {
  const timelines = getTimelines(details);
  const views = timelines.map((timeline) => getFrameView(timeline, tick));
  setText("#keys", getValueAtTick(details.keys, tick) ?? "none");
  const [stateText, stateClass] = describeComparison(item, tick);
  Object.assign(getElement("#state", HTMLElement), { textContent: stateText, className: `badge ${stateClass}` });
  SIDES.forEach((side, index) => {
    const [svg, view, timeline] = [getElement(`#${side} > svg`, SVGSVGElement), views[index], timelines[index]];
    const columnCount = getElement(`#${side}`, HTMLElement).clientWidth < NARROW_LAYOUT_WIDTH ? 10 : 14;
    renderFrame(svg, view, views[1 - index], tick === item.stopTick ? details.markedSlots : [], columnCount);
    setText(`#${side} figcaption span`, view ? formatCaption(view, timeline, tick) : "no frame at this tick");
    const events = getEvents(timeline).filter(([eventTick]) => eventTick === tick);
    const eventLines = events.map(([, kind, detail]) => (detail ? `${kind}: ${detail}` : kind));
    setText(`#${side} p`, [...(view ? describeFrame(view, timeline, tick) : []), ...eventLines].join("\n"));
  });
  renderFieldTable(item, details, tick);
  renderEventList(tick);
}

/** @type {(view: FrameView, timeline: Timeline, tick: number) => string} */
function formatCaption({ kid }, timeline, tick) {
  if (!kid) return "";
  const [frameLabel, box] = [getFieldValue(timeline, "Kid.frame", tick)?.[1], kid.collisionBox];
  return [frameLabel, `x ${kid.x}`, box && `box ${box.left} to ${box.right}`].filter(Boolean).join(", ");
}

/**
 * Returns the lines under a diagram: a side exit, a fight, and the data that the side does not provide.
 * @type {(view: FrameView, timeline: Timeline, tick: number) => string[]}
 */
function describeFrame(view, timeline, tick) {
  /** @type {(field: string) => string} */
  const formatField = (field) => getFieldValue(timeline, field, tick)?.join(" ") ?? "unknown";
  const lines = [];
  if (view.kid && `${view.kid.x}` !== formatField("Kid.x")) {
    lines.push(`This is the room of the scan. After the side exit, x ${view.kid.x} is Kid.x ${formatField("Kid.x")}.`);
  }
  if (view.guard) {
    const [frame, guardHitPoints, kidHitPoints] = ["Guard.frame", "guardhp_curr", "hitp_curr"].map(formatField);
    lines.push(
      `Guard: frame ${frame}, x ${view.guard.x}, hit points ${guardHitPoints}. Kid: hit points ${kidHitPoints}.`,
    );
  }
  const parts = { "the kid": view.kid, tiles: view.tiles, "collision flags": view.collision };
  const missing = Object.entries(parts).flatMap(([name, part]) => (part ? [] : [name]));
  if (missing.length > 0) lines.push(`This side does not provide ${missing.join(" or ")}.`);
  return lines;
}
