// The selected item and tick, the playback, and the URL fragment that mirrors them.

/** The game runs at 12 frames per second. */
const FRAME_DURATION_MS = 1000 / 12;
/** Browsers rate-limit `history.replaceState`, so the URL is updated at most once in this interval. */
const URL_UPDATE_INTERVAL_MS = 200;

const player = { item: items[0], tick: 0, playbackTimer: 0, urlUpdateTimer: 0 };

/** @type {() => void} */
function scheduleUrlUpdate() {
  player.urlUpdateTimer ||= setTimeout(() => {
    player.urlUpdateTimer = 0;
    history.replaceState(null, "", formatUrlFragment(player.item, player.item.details ? player.tick : undefined));
  }, URL_UPDATE_INTERVAL_MS);
}

/**
 * Shows `tick`, clamped to the ticks of the selected item. The tick box keeps its text if `isTyping`.
 * @type {(tick: number, isTyping?: boolean) => void}
 */
function showTick(tick, isTyping = false) {
  const [{ item }, { details }] = [player, player.item];
  scheduleUrlUpdate();
  if (!details) return;
  player.tick = Math.min(Math.max(Math.trunc(tick) || 0, details.firstTick), getLastTick(item, details));
  for (const selector of isTyping ? ["#scrubber"] : ["#scrubber", "#tick"]) {
    getElement(selector, HTMLInputElement).value = `${player.tick}`;
  }
  renderTick(item, details, player.tick);
}

/**
 * Pauses the playback, and shows `tick` unless it is undefined.
 * @type {(tick: number | undefined, isTyping?: boolean) => void}
 */
function selectTick(tick, isTyping = false) {
  pausePlayback();
  if (tick !== undefined) showTick(tick, isTyping);
}

/**
 * Selects `item` unless it is undefined. `tick` defaults to its stop tick.
 * @type {(item: Item | undefined, tick?: number) => void}
 */
function selectItem(item, tick) {
  if (!item) return;
  player.item = item;
  renderRunList(item);
  scrollToSelectedRun();
  renderItem(item);
  selectTick(tick ?? item.stopTick ?? 0);
}

/** @type {() => void} */
function pausePlayback() {
  clearInterval(player.playbackTimer);
  player.playbackTimer = 0;
  setText("#play", "Play");
}

/**
 * At the last tick, the playback restarts from the first.
 * @type {() => void}
 */
function togglePlayback() {
  const [{ item }, { details }] = [player, player.item];
  if (player.playbackTimer || !details) {
    pausePlayback();
    return;
  }
  const lastTick = getLastTick(item, details);
  if (player.tick === lastTick) showTick(details.firstTick);
  player.playbackTimer = setInterval(() => {
    showTick(player.tick + 1);
    if (player.tick === lastTick) pausePlayback();
  }, FRAME_DURATION_MS);
  setText("#play", "Pause");
}

/** @type {() => void} */
function applyUrlFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  /** @type {(key: string, value: string | number) => boolean} */
  const matchesParameter = (key, value) => !parameters.has(key) || parameters.get(key) === `${value}`;
  const item = items.find(
    (candidate) =>
      matchesParameter("scenario", candidate.scenario) &&
      matchesParameter("subject", candidate.subject) &&
      matchesParameter("failure", getSiblings(candidate).indexOf(candidate) + 1),
  );
  selectItem(item ?? items[0], item && parameters.has("tick") ? Number(parameters.get("tick")) : undefined);
  if (!item) setText("#notes", "The URL names a run that this report does not have. Showing the first run.");
}
