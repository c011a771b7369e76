// The events of both sides as one list, with its filters.

/** The maximum number of events that are in the DOM at one time. */
const EVENT_PAGE_SIZE = 100;

/**
 * @typedef {object} MergedEvent
 * @property {number} tick
 * @property {string} kind
 * @property {string} detail
 * @property {number[]} sides The indices of the sides that have the event.
 */

/** `matches` has the events that pass the filters, and `pageStart` is the index of the first one in the DOM. */
const eventList = {
  events: /** @type {MergedEvent[]} */ ([]),
  matches: /** @type {MergedEvent[]} */ ([]),
  sideNames: /** @type {string[]} */ ([]),
  pageStart: -1,
};

/**
 * Replaces the events with those of `details`. The selected kind is kept if the new events have it.
 * @type {(details: Details) => void}
 */
function loadEvents(details) {
  /** @type {Map<string, MergedEvent>} */
  const eventsByKey = new Map();
  getTimelines(details).forEach((timeline, side) => {
    for (const [tick, kind, detail] of getEvents(timeline)) {
      const key = `${tick} ${kind} ${detail}`;
      eventsByKey.set(key, { tick, kind, detail, sides: [...(eventsByKey.get(key)?.sides ?? []), side] });
    }
  });
  eventList.events = [...eventsByKey.values()].sort((first, second) => first.tick - second.tick);
  eventList.sideNames = details.sideNames;

  const kindFilter = getElement("#kind-filter", HTMLSelectElement);
  const selectedKind = kindFilter.value;
  const options = [...Map.groupBy(eventList.events, ({ kind }) => kind)].map(
    ([kind, events]) => new Option(`${kind} (${events.length})`, kind, false, kind === selectedKind),
  );
  kindFilter.replaceChildren(new Option("all events", ""), ...options);
  filterEvents();
}

/** @type {() => void} */
function filterEvents() {
  const [selectedKind, terms] = [getElement("#kind-filter", HTMLSelectElement).value, getSearchTerms("#event-filter")];
  eventList.matches = eventList.events.filter(
    ({ kind, detail }) =>
      ["", kind].includes(selectedKind) && terms.every((term) => `${kind} ${detail}`.toLowerCase().includes(term)),
  );
  eventList.pageStart = -1;
  setText("#event-count", `${eventList.matches.length} of ${formatCount(eventList.events.length, "event")}`);
}

/**
 * Returns the nearest tick after or before `tick` that has a matching event, or is the stop tick of `item`.
 * @type {(item: Item, tick: number, direction: 1 | -1) => number | undefined}
 */
function findAdjacentEventTick({ stopTick }, tick, direction) {
  const ticks = [...eventList.matches.map((event) => event.tick), stopTick ?? tick];
  return ticks.filter((candidate) => (candidate - tick) * direction > 0).sort((a, b) => (a - b) * direction)[0];
}

/** @type {(tick: number, ...children: (Node | string)[]) => HTMLElement} */
const createEventButton = (tick, ...children) =>
  createElement("button", { type: "button", tabindex: -1, "data-tick": tick }, ...children);

/** @type {(pageStart: number) => HTMLElement[]} */
function createEventPage(pageStart) {
  const [{ matches, sideNames }, pageEnd] = [eventList, pageStart + EVENT_PAGE_SIZE];
  if (matches.length === 0) return [createElement("p", {}, "No event matches.")];
  const rows = matches.slice(pageStart, pageEnd).map(({ tick, kind, detail, sides }) => {
    const sideLabel =
      sides.length > 1 ? "" : createElement("i", { class: SIDES[sides[0]] }, `${sideNames[sides[0]]}: `);
    const cells = [createElement("span", {}, `${tick}`), createElement("b", {}, kind)];
    return createEventButton(tick, ...cells, createElement("span", {}, sideLabel, detail));
  });
  if (pageStart > 0) rows.unshift(createEventButton(matches[pageStart].tick - 1, "Earlier events"));
  if (pageEnd < matches.length) rows.push(createEventButton(matches[pageEnd].tick, "Later events"));
  return rows;
}

/**
 * Shows the page with the latest event up to `tick`, and highlights the events at `tick`.
 * @type {(tick: number) => void}
 */
function renderEventList(tick) {
  const list = getElement("#events", HTMLElement);
  const latestIndex = eventList.matches.findLastIndex((event) => event.tick <= tick);
  const pageStart = Math.floor(Math.max(latestIndex, 0) / EVENT_PAGE_SIZE) * EVENT_PAGE_SIZE;
  if (pageStart !== eventList.pageStart) list.replaceChildren(...createEventPage(pageStart));
  eventList.pageStart = pageStart;
  const rows = [...list.querySelectorAll("button")].filter((button) => button.childElementCount > 0);
  for (const row of rows) row.ariaCurrent = Number(row.dataset.tick) === tick ? "true" : null;
  if (latestIndex >= 0) scrollListTo(list, rows[latestIndex - pageStart]);
}
