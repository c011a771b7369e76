// Renders the table of field values at one tick.

/** The fields that the table lists even if they do not differ. */
const DEFAULT_FIELDS = ["Kid.frame", "Kid.x", "Kid.y", "Kid.action", "Kid.room", "bumped"];
/** The additional default fields while a guard is in the kid's room. */
const FIGHT_FIELDS = ["Guard.frame", "Guard.x", "guardhp_curr", "hitp_curr"];

/** @typedef {{ name: string, values: (FieldValue | null)[], isDifferent: boolean }} FieldRow */

/**
 * Returns the value that a side stores instead of `field`, which was compared through a mapping.
 * @type {(timeline: Timeline, field: string, tick: number) => FieldValue}
 */
function getMappedValue(timeline, field, tick) {
  const windowField = report.windowFields[field];
  const value = windowField && getFieldValue(timeline, windowField, tick);
  return value ? [value[0], `in ${windowField}`] : ["not stored"];
}

/** @type {(item: Item, details: Details, tick: number) => FieldRow[]} */
function listFieldRows({ stopTick, isDivergence }, details, tick) {
  const timelines = getTimelines(details);
  const comparedFields = /** @type {string[]} */ (getPoolValue(details.comparedFields));
  const isDivergenceTick = isDivergence && tick === stopTick;
  const rows = report.fields.map((name) => {
    const values = timelines.map((timeline) => getFieldValue(timeline, name, tick));
    if (isDivergenceTick && details.differingFields.includes(name)) {
      const storedValues = values.map((value, side) => value ?? getMappedValue(timelines[side], name, tick));
      return { name, values: storedValues, isDifferent: true };
    }
    const [expected, actual] = values;
    const isAfterStop = stopTick !== null && tick > stopTick && comparedFields.includes(name);
    return { name, values, isDifferent: isAfterStop && !!expected && !!actual && expected[0] !== actual[0] };
  });
  if (!isDivergenceTick) return rows;
  for (const { what, reference, subject } of details.levelDifferences) {
    rows.push({ name: what, values: [[reference], [subject]], isDifferent: true });
  }
  if (details.differingFields.length === 0) {
    const values = timelines.map(({ endTick }) => /** @type {FieldValue} */ ([tick < endTick ? "running" : "ended"]));
    rows.push({ name: "the game", values, isDifferent: true });
  }
  return rows;
}

/** @type {(item: Item, details: Details, tick: number) => void} */
function renderFieldTable(item, details, tick) {
  const showAllFields = getElement("#show-all", HTMLInputElement).checked;
  const hasGuard = getTimelines(details).some((timeline) => getFrameView(timeline, tick)?.guard);
  const defaultFields = hasGuard ? [...DEFAULT_FIELDS, ...FIGHT_FIELDS] : DEFAULT_FIELDS;
  const rows = listFieldRows(item, details, tick)
    .filter((row) => row.values.some(Boolean) && (showAllFields || row.isDifferent || defaultFields.includes(row.name)))
    .sort((first, second) => Number(second.isDifferent) - Number(first.isDifferent));

  /** @type {(value: FieldValue | null) => HTMLElement} */
  const createCell = (value) =>
    createElement("td", {}, value ? `${value[0]} ` : "–", createElement("i", {}, value?.[1] ?? ""));
  /** @type {(row: FieldRow) => HTMLElement} */
  const createRow = ({ name, values, isDifferent }) =>
    createElement(
      "tr",
      { class: isDifferent ? "differs" : "" },
      createElement("td", {}, name),
      ...values.map(createCell),
    );
  const headings = details.sideNames.map((name, side) => createElement("th", { class: SIDES[side] }, name));
  getElement("#fields", HTMLTableElement).replaceChildren(
    createElement("thead", {}, createElement("tr", {}, createElement("th", {}, "field"), ...headings)),
    createElement("tbody", {}, ...rows.map(createRow)),
  );
}
