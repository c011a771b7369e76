// Connects the controls and the keyboard shortcuts to the player and the lists.

/** A pointer that moves fewer pixels than this while it is pressed keeps the tick to which it snapped. */
const DRAG_THRESHOLD = 4;

/** @type {Record<string, (stepSize: number) => void>} */
const KEY_BINDINGS = {
  ArrowLeft: (stepSize) => selectTick(player.tick - stepSize),
  ArrowRight: (stepSize) => selectTick(player.tick + stepSize),
  Home: () => selectTick(0),
  End: () => selectTick(Number.MAX_SAFE_INTEGER),
  " ": togglePlayback,
  d: () => selectTick(player.item.stopTick ?? undefined),
  p: () => selectTick(findAdjacentEventTick(player.item, player.tick, -1)),
  n: () => selectTick(findAdjacentEventTick(player.item, player.tick, 1)),
  k: () => selectItem(findAdjacentItem(player.item, -1)),
  j: () => selectItem(findAdjacentItem(player.item, 1)),
};
/** The key whose action each button has, by the button's id. */
const BUTTON_KEYS = {
  back: "ArrowLeft",
  forward: "ArrowRight",
  play: " ",
  divergence: "d",
  "previous-event": "p",
  "next-event": "n",
};

/**
 * The shortcuts have priority over every control but a search box. Enter presses a button.
 * @type {(event: KeyboardEvent) => void}
 */
function handleKeyDown(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !(target instanceof HTMLElement)) return;
  if (["Escape", "Enter"].includes(key) && target.matches(key === "Enter" ? "input" : "input, select")) {
    event.preventDefault();
    target.blur();
    return;
  }
  const controlSelector = key === " " ? "[type=search], [type=checkbox], summary" : "[type=search]";
  if (target.matches(controlSelector) || !Object.hasOwn(KEY_BINDINGS, key)) return;
  event.preventDefault();
  if (target.id === "tick") target.blur();
  KEY_BINDINGS[key](event.shiftKey ? 10 : 1);
}

/**
 * Handles the links to items and the rows of the event list, which are created again on each change.
 * @type {(event: MouseEvent) => void}
 */
function handleClick(event) {
  if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const control = event.target.closest("[data-item], [data-tick], [type=checkbox], summary");
  if (!(control instanceof HTMLElement)) return;
  const { item, tick } = control.dataset;
  if (item !== undefined) {
    event.preventDefault();
    history.pushState(null, "", control.getAttribute("href"));
    selectItem(items[Number(item)]);
  } else if (tick !== undefined) {
    selectTick(Number(tick));
  } else if (event.detail > 0 || control.matches("label:hover *")) {
    // A pointer has used the control, so Space should not toggle it again.
    control.blur();
  }
}

/** @type {() => Promise<void>} */
async function copyCommand() {
  getSelection()?.selectAllChildren(getElement("#command", HTMLElement));
  try {
    await navigator.clipboard.writeText(player.item.command);
    setText("#copy", "Copied");
  } catch {
    // A page that is served over plain HTTP has no clipboard API. The command stays selected.
    setText("#copy", "Press Ctrl+C");
  }
}

/** @type {() => void} */
function connectTimeline() {
  const plot = getElement("#timeline-plot", HTMLElement);
  let pressX = 0;
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressX = event.clientX;
    plot.setPointerCapture(event.pointerId);
    selectTick(getPointerTick(player.item, event, SNAP_DISTANCE[event.pointerType === "touch" ? "touch" : "mouse"]));
  });
  plot.addEventListener("pointermove", (event) => {
    if (!plot.hasPointerCapture(event.pointerId) || Math.abs(event.clientX - pressX) < DRAG_THRESHOLD) return;
    pressX = Infinity;
    selectTick(getPointerTick(player.item, event, 0));
  });
  const scrubber = getElement("#scrubber", HTMLInputElement);
  scrubber.addEventListener("input", () => selectTick(scrubber.valueAsNumber));
}

/** @type {() => void} */
function connectControls() {
  /** @type {(selector: string, type: string, listener: (event: Event) => void) => void} */
  const addListener = (selector, type, listener) => getElement(selector, HTMLElement).addEventListener(type, listener);
  for (const [id, key] of Object.entries(BUTTON_KEYS)) addListener(`#${id}`, "click", () => KEY_BINDINGS[key](1));
  const tickInput = getElement("#tick", HTMLInputElement);
  addListener("#tick", "focus", () => {
    pausePlayback();
    tickInput.select();
  });
  addListener("#tick", "input", () => selectTick(tickInput.value ? tickInput.valueAsNumber : undefined, true));
  addListener("#tick", "blur", () => showTick(player.tick));
  addListener("#show-all", "change", () => showTick(player.tick));
  addListener("#copy", "click", copyCommand);
  addListener("#skip-link", "click", (event) => {
    event.preventDefault();
    getElement("#run", HTMLElement).focus();
  });
  addListener("#run-filters", "input", () => {
    filterRuns();
    renderRunList(player.item);
  });
  addListener("#event-filters", "input", () => {
    filterEvents();
    if (player.item.details) renderTimeline(player.item, player.item.details);
    renderEventList(player.tick);
  });
  addEventListener("click", handleClick);
  addEventListener("keydown", handleKeyDown);
  addEventListener("resize", () => showTick(player.tick, true));
  addEventListener("hashchange", applyUrlFragment);
}

if (items.length > 0) {
  createFilterOptions();
  filterRuns();
  connectTimeline();
  connectControls();
  applyUrlFragment();
}
