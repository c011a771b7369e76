// Types and accessors for the JSON data that the report embeds. Each distinct value is stored once, in `pool`.

/**
 * @typedef {number} PoolIndex An index into `pool`.
 * @typedef {PoolIndex} Channel A time series: the ticks at which a value changes, and its value from each of them.
 *
 * @typedef {"failed" | "error" | "listed" | "undefined" | "agreed"} Verdict
 * @typedef {{ verdict: Verdict, title: string }} Group The items with one cause.
 * @typedef {{ id: string, title: string, blocks: [elementName: string, text: string][] }} LedgerEntry
 * @typedef {[number, number, number | null, number, PoolIndex | null, PoolIndex[]]} EncodedItem See `decodeItem`.
 *
 * @typedef {object} Item One failure of a run, or a run that has none.
 * @property {number} index The index in `items`.
 * @property {number} runIndex Equal for the items of one run.
 * @property {Group} group
 * @property {Verdict} verdict
 * @property {string} scenario
 * @property {string} subject
 * @property {string} headline
 * @property {string} command The command that reproduces the run. Empty for a Rust subject.
 * @property {string | null} entryId The ledger entry that matches the divergence.
 * @property {string | null} mappingId The ledger entry through which the collision history was compared.
 * @property {number | null} stopTick The tick of the failure, or else the first that was not compared, if any.
 * @property {boolean} isDivergence Whether the sides differ at `stopTick`.
 * @property {Details | null} details Null if the report has too many frames.
 *
 * @typedef {object} Details
 * @property {string[]} sideNames The names of the reference and the subject.
 * @property {number} firstTick The first tick that the timelines have.
 * @property {PoolIndex[]} timelines The timelines of the reference and the subject.
 * @property {Channel} keys
 * @property {string[]} differingFields The fields that differ at `stopTick`.
 * @property {{ what: string, reference: string, subject: string }[]} levelDifferences The level bytes that differ.
 * @property {PoolIndex} comparedFields The names of the compared fields.
 * @property {SlotPosition[]} markedSlots The slots to highlight at `stopTick`. `cause` names the first.
 * @property {string[]} cause The sentences of the diagnosis.
 * @property {string[]} notes
 * @property {string} text The text report of a failure.
 *
 * @typedef {object} Timeline The frames of the reference or the subject.
 * @property {number} endTick The first tick that has no frame.
 * @property {string | null} error The error that ended the playback, if any.
 * @property {PoolIndex} events
 * @property {(Channel | null)[]} fields Indexed like `report.fields`.
 * @property {Channel} [room]
 * @property {Channel} [tiles]
 * @property {Channel} [kid]
 * @property {Channel} [guard]
 * @property {Channel} [collision]
 *
 * @typedef {[tick: number, kind: string, detail: string]} TimelineEvent
 * @typedef {[value: string, label?: string]} FieldValue
 * @typedef {[col: number, flags: number, isValid: number, roomTag: number | null]} Slot
 * @typedef {[rowName: string, col: number]} SlotPosition
 * @typedef {[firstScanColumn: number, lastScanColumn: number, rows: PoolIndex[]]} CollisionView
 * @typedef {{ rooms: number[], rows: PoolIndex[] }} TileGrid
 * @typedef {{ name: string, hasFloor: boolean, edges: number[] | null }} TileInfo
 * @typedef {{ left: number, right: number, height: number }} CollisionBox
 *
 * @typedef {[x: number, y: number | null, row: number | null, isFacingLeft: number, box: number[] | null]} EncodedChar
 * @typedef {object} CharView
 * @property {number} x
 * @property {number | null} y
 * @property {number | null} row
 * @property {boolean} isFacingLeft
 * @property {CollisionBox | null} collisionBox
 *
 * @typedef {object} FrameView A member is null if the engine does not provide its fields. After a side exit,
 * all members are relative to the room of the scan.
 * @property {number | null} room
 * @property {TileGrid | null} tiles
 * @property {CharView | null} kid
 * @property {CharView | null} guard
 * @property {CollisionView | null} collision
 *
 * @typedef {object} ReportData
 * @property {Group[]} groups
 * @property {LedgerEntry[]} entries
 * @property {TileInfo[]} tiles
 * @property {number} firstColumn The column at which the rows of a `TileGrid` start.
 * @property {string[]} fields
 * @property {Record<string, string | undefined>} windowFields The counterparts of SDLPoP's fields in a window history.
 */

const SIDES = ["reference", "subject"];

/** @type {{ report: ReportData, encodedItems: EncodedItem[], pool: unknown[] }} */
const { report, encodedItems, pool } = JSON.parse(getElement("#data", HTMLScriptElement).text);
const items = encodedItems.map(decodeItem);
const itemsByRun = Map.groupBy(
  items.toSorted((first, second) => (first.stopTick ?? 0) - (second.stopTick ?? 0)),
  ({ runIndex }) => runIndex,
);

/** @type {(encodedItem: EncodedItem, index: number) => Item} */
function decodeItem([runIndex, groupIndex, stopTick, isDivergence, detailsIndex, poolIndices], index) {
  const [scenario, subject, headline, commandStart, commandEnd, [entryId, mappingId]] =
    /** @type {[string, string, string, string, string, (string | null)[]]} */ (poolIndices.map(getPoolValue));
  const group = report.groups[groupIndex];
  return {
    ...{ index, runIndex, group, verdict: group.verdict, scenario, subject, headline, entryId, mappingId, stopTick },
    command: commandStart + commandEnd,
    isDivergence: isDivergence !== 0,
    details: detailsIndex === null ? null : getPoolValue(detailsIndex),
  };
}

/**
 * Returns all items of the run of `item`, in tick order.
 * @type {(item: Item) => Item[]}
 */
const getSiblings = (item) => itemsByRun.get(item.runIndex) ?? [];

/** @type {(item: Item) => boolean} */
const isFailure = ({ verdict }) => verdict === "failed" || verdict === "error";

/** @type {(item: Item, tick?: number) => string} */
function formatUrlFragment(item, tick) {
  const [parameters, siblings] = [
    new URLSearchParams({ scenario: item.scenario, subject: item.subject }),
    getSiblings(item),
  ];
  if (siblings.length > 1) parameters.set("failure", `${siblings.indexOf(item) + 1}`);
  if (tick !== undefined) parameters.set("tick", `${tick}`);
  return `#${parameters.toString().replaceAll("%2F", "/")}`;
}

/**
 * @template T
 * @param {PoolIndex} index
 * @returns {T}
 */
function getPoolValue(index) {
  return /** @type {T} */ (pool[index]);
}

/**
 * Returns the value of `channel` at `tick`, or null if it has none. Uses binary search.
 * @template T
 * @param {Channel | null | undefined} channel
 * @param {number} tick
 * @returns {T | null}
 */
function getValueAtTick(channel, tick) {
  if (channel === undefined || channel === null) return null;
  const [ticksIndex, valueIndices] = /** @type {[PoolIndex, PoolIndex[]]} */ (getPoolValue(channel));
  const ticks = /** @type {number[]} */ (getPoolValue(ticksIndex));
  let [low, high] = [0, ticks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ticks[middle] <= tick) low = middle + 1;
    else high = middle;
  }
  return low === 0 ? null : getPoolValue(valueIndices[low - 1]);
}

/** @type {(details: Details) => Timeline[]} */
const getTimelines = (details) => details.timelines.map((index) => getPoolValue(index));

/** @type {(timeline: Timeline) => TimelineEvent[]} */
const getEvents = (timeline) => getPoolValue(timeline.events);

/** @type {(item: Item, details: Details) => number} */
const getLastTick = (item, details) =>
  Math.max(item.stopTick ?? 0, ...getTimelines(details).map(({ endTick }) => endTick - 1));

/** @type {(timeline: Timeline, field: string, tick: number) => FieldValue | null} */
const getFieldValue = (timeline, field, tick) =>
  tick < timeline.endTick ? getValueAtTick(timeline.fields[report.fields.indexOf(field)], tick) : null;

/** @type {(encodedChar: EncodedChar | null) => CharView | null} */
function decodeChar(encodedChar) {
  if (!encodedChar) return null;
  const [x, y, row, isFacingLeft, box] = encodedChar;
  const collisionBox = box && { left: box[0], right: box[1], height: box[2] };
  return { x, y, row, isFacingLeft: isFacingLeft !== 0, collisionBox };
}

/**
 * Returns null if `timeline` ends before `tick`.
 * @type {(timeline: Timeline, tick: number) => FrameView | null}
 */
function getFrameView(timeline, tick) {
  if (tick >= timeline.endTick) return null;
  return {
    room: getValueAtTick(timeline.room, tick),
    tiles: getValueAtTick(timeline.tiles, tick),
    kid: decodeChar(getValueAtTick(timeline.kid, tick)),
    guard: decodeChar(getValueAtTick(timeline.guard, tick)),
    collision: getValueAtTick(timeline.collision, tick),
  };
}
