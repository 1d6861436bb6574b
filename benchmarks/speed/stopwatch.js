// Times a page from its request to the server until it has stopped changing.

const watch = { askedAt: null, changedAt: 0 };
const BUSY = '[data-testid="stProgress"], [data-test-script-state="running"], [data-stale="true"]';
const QUIET_MILLISECONDS = 600;

const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  watch.askedAt ??= performance.now();
  return send.call(this, message);
};

// A change counts once the frame that shows it has been drawn.
new MutationObserver(() => {
  watch.changedAt = performance.now();
  requestAnimationFrame(() => setTimeout(() => (watch.changedAt = performance.now())));
}).observe(document, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["data-test-script-state", "d", "transform"],
});

window.resetStopwatch = () => (watch.askedAt = null);

window.secondsToSettle = () =>
  watch.askedAt !== null &&
  watch.changedAt > watch.askedAt &&
  performance.now() - watch.changedAt > QUIET_MILLISECONDS &&
  !document.querySelector(BUSY) &&
  (watch.changedAt - watch.askedAt) / 1000;
