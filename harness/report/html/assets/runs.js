// The list of items, in groups by cause, with its filters.

/** The number of items by which the visible part of a group grows. */
const GROUP_PAGE_SIZE = 100;
/** The search terms that match each verdict. */
const VERDICT_TERMS = {
  failed: ["failed", "failing", "fail", "failure", "failures"],
  error: ["error", "errors"],
  listed: ["listed", "passed", "passing"],
  undefined: ["undefined", "passed", "passing"],
  agreed: ["agreed", "passed", "passing"],
};

/**
 * The values of an item for each filter.
 * @type {Record<string, (item: Item) => string[]>}
 */
const FILTER_VALUES = {
  verdict: (item) => [item.verdict],
  subject: (item) => [item.subject],
  entry: (item) => [item.entryId, item.mappingId].filter((id) => id !== null),
};

/** `matches` has the items that pass the filters, and `limits` the number of visible items of each expanded group. */
const runList = { matches: items, limits: /** @type {Map<Group, number>} */ (new Map()) };

/** @type {(selection: Item[]) => number} */
const countRuns = (selection) => new Set(selection.map(({ runIndex }) => runIndex)).size;

/** @type {() => void} */
function createFilterOptions() {
  for (const [name, getValues] of Object.entries(FILTER_VALUES)) {
    const options = [...new Set(items.flatMap(getValues))].map((value) => new Option(value, value));
    getElement(`#${name}-filter`, HTMLSelectElement).append(...options);
  }
}

/**
 * A `term` that is the name of a verdict, a subject or an entry matches only that. Any other matches a substring.
 * @type {(term: string) => (item: Item) => boolean}
 */
function createTermPredicate(term) {
  if (Object.values(VERDICT_TERMS).flat().includes(term)) return (item) => VERDICT_TERMS[item.verdict].includes(term);
  /** @type {(item: Item) => boolean} */
  const hasName = (item) => [item.subject, item.entryId, item.mappingId].some((name) => name?.toLowerCase() === term);
  // `port` also names the reference in sentences, even in a report that has no such subject.
  if (["port", "window"].includes(term) || items.some(hasName)) return hasName;
  return (item) => `${item.scenario} ${item.headline} ${item.group.title}`.toLowerCase().includes(term);
}

/** @type {() => void} */
function filterRuns() {
  const predicates = getSearchTerms("#filter").map(createTermPredicate);
  for (const [name, getValues] of Object.entries(FILTER_VALUES)) {
    const { value } = getElement(`#${name}-filter`, HTMLSelectElement);
    if (value) predicates.push((item) => getValues(item).includes(value));
  }
  runList.matches = items.filter((item) => predicates.every((predicate) => predicate(item)));
  runList.limits.clear();
  setText("#run-count", `${countRuns(runList.matches)} of ${formatCount(itemsByRun.size, "run")}`);
}

/** @type {(item: Item) => HTMLElement} */
function createItemLink(item) {
  const [name, directory] = item.scenario.split("/").reverse();
  const attributes = { href: formatUrlFragment(item), title: item.scenario, "data-item": item.index, tabindex: -1 };
  const description = createElement("small", {}, directory === undefined ? "" : `${directory}: `, item.headline);
  return createElement("a", attributes, createElement("b", {}, name), description);
}

/**
 * Renders the first items of each group, and `selectedItem` if it matches the filters.
 * @type {(selectedItem: Item) => void}
 */
function renderRunList(selectedItem) {
  const itemsByGroup = Map.groupBy(runList.matches, ({ group }) => group);
  // With several groups, each starts short, so that their titles are on one screen.
  const initialLimit = itemsByGroup.size > 1 ? 3 : GROUP_PAGE_SIZE;
  const sections = [...itemsByGroup].map(([group, members]) => {
    const limit = runList.limits.get(group) ?? initialLimit;
    const links = members.filter((item, index) => index < limit || item === selectedItem).map(createItemLink);
    const badge = createElement("span", { class: `badge ${group.verdict}` }, `${countRuns(members)} ${group.verdict}`);
    const section = createElement("section", {}, createElement("h3", {}, badge, " ", group.title), ...links);
    if (links.length < members.length) {
      const button = createElement("button", { type: "button", tabindex: -1 }, `${members.length - links.length} more`);
      button.addEventListener("click", () => {
        runList.limits.set(group, limit + GROUP_PAGE_SIZE);
        renderRunList(selectedItem);
      });
      section.append(button);
    }
    return section;
  });
  const list = getElement("#runs", HTMLElement);
  list.replaceChildren(...(sections.length > 0 ? sections : [createElement("p", {}, "No run matches the filters.")]));
  // The list is one tab stop. The keys `j` and `k` reach its other items.
  const selectedLink = list.querySelector(`[data-item="${selectedItem.index}"]`);
  selectedLink?.setAttribute("aria-current", "true");
  (selectedLink ?? list.querySelector("a"))?.setAttribute("tabindex", "0");
}

/** @type {() => void} */
function scrollToSelectedRun() {
  const link = document.querySelector("#runs [aria-current]");
  if (link instanceof HTMLElement) scrollListTo(getElement("#runs", HTMLElement), link);
}

/**
 * Returns the nearest item after or before `item` that matches the filters.
 * @type {(item: Item, direction: 1 | -1) => Item | undefined}
 */
const findAdjacentItem = (item, direction) =>
  direction > 0
    ? runList.matches.find(({ index }) => index > item.index)
    : runList.matches.findLast(({ index }) => index < item.index);
