// The browser's half of the queue's list. A decision shows at once, and is repeated to the server
// until it has been applied. Messages are only ever set as `textContent`.

const KEYS = { y: "confirm", n: "overrule", backspace: "clear", delete: "clear" };
const STEPS = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const POINTER_REST_MS = 2000;
const lists = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".queue");
  if (!lists.has(root)) lists.set(root, new QueueList(root));
  lists.get(root).receive(data, (actions) => setStateValue("actions", actions));
  // A reload ends the session. This stays in force on the other pages too.
  window.onbeforeunload = data.unsaved ? (event) => event.preventDefault() : null;
}

class QueueList {
  rows = [];
  elements = new Map();
  selected = new Set();
  allSelected = false;
  pending = [];
  cursor = null;
  held = false;
  pointerMovedAt = 0;

  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.list = this.find(".rows");
    const onClick = (selector, handle) => {
      this.find(selector).onclick = (event) => {
        handle(event);
        this.list.focus({ preventScroll: true });
        this.draw();
      };
    };
    onClick(".rows", (event) => this.clickRow(event));
    onClick(".bulk", ({ target }) => target.dataset.kind && this.decideSelected(target.dataset.kind));
    onClick(".select-page", ({ target }) => this.selectPage(target.checked));
    onClick(".select-all", () => (this.allSelected = true));
    onClick(".refresh", () => this.showLatest(true));
    onClick(".undo", () => this.send({ kind: "undo" }));
    onClick(".previous", () => this.turn(-1));
    onClick(".next", () => this.turn(1));
    this.list.onkeydown = (event) => this.press(event);
    this.list.onpointermove = () => (this.pointerMovedAt = Date.now());
  }

  receive(data, transmit) {
    const before = this.data;
    Object.assign(this, { data, transmit });
    this.pending = this.pending.filter((action) => action.number > data.applied);
    const sameView = before?.view === data.view && data.undone === null;
    if (sameView && (before.scoring || this.held) && this.inUse()) {
      // New scores must not move a row from under the pointer or the keys.
      const latest = new Map(data.rows.map((row) => [row.id, row]));
      this.rows = this.rows.map((row) => latest.get(row.id) ?? row);
      this.held = String(ids(this.rows)) !== String(ids(data.rows));
    } else {
      this.cursor = data.undone ?? this.cursor;
      this.showLatest(!sameView && data.undone === null);
    }
    this.pending.forEach((action) => this.apply(action));
    this.draw();
    if (data.undone !== null) this.revealCursor();
  }

  inUse() {
    const pointing = Date.now() - this.pointerMovedAt < POINTER_REST_MS;
    const busy = pointing || this.selected.size || this.list.matches(":focus-within");
    return busy && this.rows.every((row) => !row.waiting);
  }

  showLatest(fromTop) {
    this.rows = this.data.rows;
    this.held = false;
    this.pending.forEach((action) => this.apply(action));
    const shown = new Set(ids(this.rows));
    this.selected = new Set([...this.selected].filter((id) => shown.has(id)));
    if (fromTop || !this.selected.size) this.allSelected = false;
    if (fromTop) this.list.scrollTop = 0;
    if (fromTop || !shown.has(this.cursor)) {
      this.cursor = (this.rows.find((row) => !row.decision) ?? this.rows[0])?.id;
    }
  }

  send(action) {
    const number = (this.pending.at(-1)?.number ?? this.data.applied) + 1;
    this.pending.push({ ...action, number, threshold: this.data.threshold });
    this.apply(this.pending.at(-1));
    this.transmit([...this.pending]);
  }

  apply({ kind, rows = [], threshold }) {
    this.rows = this.rows.map((row) => {
      const chosen = rows === "all" ? !row.decision : rows.includes(row.id);
      if (!chosen || row.score === null) return row;
      const [verdict, opposite] = verdicts(row, threshold);
      const decision = { confirm: verdict, overrule: opposite, clear: null }[kind];
      return { ...row, decision: decision === undefined ? kind : decision };
    });
  }

  decideSelected(kind) {
    this.send({ kind, rows: this.allSelected ? "all" : [...this.selected] });
    this.selectPage(false);
  }

  // Undecided rows only, so that confirming the rest of a page spares what was overruled in it.
  selectPage(on) {
    const scored = this.rows.filter((row) => row.score !== null);
    const undecided = scored.filter((row) => !row.decision);
    this.selected = new Set(on ? ids(undecided.length ? undecided : scored) : []);
    this.allSelected = false;
  }

  toggle(id, from = id) {
    const on = !this.selected.has(id);
    const [first, last] = [from, id].map((end) => this.placeOf(end)).sort((a, b) => a - b);
    for (const row of this.rows.slice(first, last + 1)) {
      if (row.score !== null) this.selected[on ? "add" : "delete"](row.id);
    }
    this.allSelected = false;
  }

  clickRow({ target, shiftKey }) {
    const element = target.closest(".row");
    if (!element) return;
    const [id, earlier] = [Number(element.dataset.id), this.cursor];
    this.cursor = id;
    if (target.dataset.kind) this.send({ kind: target.dataset.kind, rows: [id] });
    else if (shiftKey) this.toggle(id, earlier);
    else if (target.matches("input")) this.toggle(id);
  }

  press(event) {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const key = event.key.toLowerCase();
    if (this.pending.some((action) => action.kind === "turn")) return;
    if (key === (modified ? "z" : "u") && !event.repeat) this.send({ kind: "undo" });
    else if (modified || !this.rows.length) return;
    else if (key in STEPS) this.move(STEPS[key], true);
    else if (key === " " || key === "x") this.toggle(this.cursor);
    else if (key === "escape") this.selectPage(false);
    else if (!(key in KEYS)) return;
    else if (this.selected.size) this.decideSelected(KEYS[key]);
    else if (!event.repeat) {
      this.send({ kind: KEYS[key], rows: [this.cursor] });
      this.move(1, !this.data.decidedLeave || this.held);
    }
    event.preventDefault();
    this.draw();
    this.revealCursor();
  }

  move(step, mayLeavePage) {
    const row = this.rows[this.placeOf(this.cursor) + step];
    if (row) this.cursor = row.id;
    else if (mayLeavePage && this.held) this.showLatest(true);
    else if (mayLeavePage) this.turn(step);
  }

  turn(pages) {
    if (this.hasPage(pages)) this.send({ kind: "turn", pages });
  }

  hasPage(step) {
    const { start, rows, total } = this.data;
    return step < 0 ? start > 0 : start + rows.length < total;
  }

  placeOf(id) {
    return this.rows.findIndex((row) => row.id === id);
  }

  revealCursor() {
    this.elements.get(this.cursor)?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    // Elements are reused, so that an update in the middle of a click does not swallow it.
    const blank = () => this.find("template").content.firstElementChild.cloneNode(true);
    this.elements = new Map(this.rows.map(({ id }) => [id, this.elements.get(id) ?? blank()]));
    const wanted = [...this.elements.values()];
    const shown = this.list.children;
    if (wanted.length !== shown.length || wanted.some((element, at) => element !== shown[at])) {
      this.list.replaceChildren(...wanted);
    }
    this.rows.forEach((row) => this.drawRow(row, this.elements.get(row.id)));
    this.drawBar();
  }

  drawRow(row, element) {
    const scored = row.score !== null;
    const [verdict, opposite] = verdicts(row, this.data.threshold);
    const flagged = scored && verdict === "rude";
    const selected = this.allSelected ? scored && !row.decision : this.selected.has(row.id);
    const concealed = row.text === null;
    const states = { flagged, selected, concealed, decided: row.decision };
    for (const [name, on] of Object.entries({ ...states, cursor: row.id === this.cursor })) {
      element.classList.toggle(name, Boolean(on));
    }
    element.dataset.id = row.id;
    const [box, score, text, language, decision, confirm, overrule] = element.children;
    Object.assign(box, { checked: selected, disabled: !scored });
    // Rounded down, so that a score under the threshold never seems to reach it.
    const digits = Number(this.data.threshold.toFixed(2)) === this.data.threshold ? 2 : 4;
    const figure = (Math.floor(row.score * 10 ** digits + 1e-9) / 10 ** digits).toFixed(digits);
    const unscored = row.waiting ? "waiting" : "not scored";
    write(score, scored ? `${figure} ${flagged ? "flagged" : "passed"}` : unscored);
    score.title = `Row ${count(row.id + 1)}` + (scored ? `, score ${row.score.toFixed(5)}` : "");
    write(text, row.text ?? "Offensive example, hidden");
    write(language, (language.title = row.language));
    write(decision, row.decision ? `You: ${row.decision}` : row.label ? `Label: ${row.label}` : "");
    for (const [button, meaning] of [[confirm, verdict], [overrule, opposite]]) {
      Object.assign(button, { disabled: !scored, title: scored ? `It is ${meaning}` : "" });
      button.ariaPressed = scored && row.decision === meaning;
    }
  }

  drawBar() {
    const { start, total, undecided, undoable } = this.data;
    const chosen = this.allSelected ? undecided : this.selected.size;
    const range = `${count(start + 1)}–${count(start + this.data.rows.length)} of ${count(total)}`;
    write(this.find(".status"), chosen ? `${count(chosen)} selected` : total ? range : "No messages");
    write(this.find(".select-all"), `Select all ${count(undecided)}`);
    write(this.find(".undo"), undoable > 1 ? `Undo ${count(undoable)}` : "Undo");
    this.find(".select-all").title = "Every undecided message that the filters let through";
    this.find(".select-all").hidden = !chosen || chosen >= undecided;
    this.find(".select-page").checked = chosen > 0;
    this.find(".bulk").hidden = !chosen;
    this.find(".refresh").hidden = !this.held || chosen > 0;
    this.find(".keys").hidden = this.held || chosen > 0 || !total;
    this.find(".undo").disabled = !undoable && !this.pending.length;
    this.find(".previous").disabled = !this.hasPage(-1);
    this.find(".next").disabled = !this.hasPage(1);
  }
}

const ids = (rows) => rows.map((row) => row.id);
const count = (number) => number.toLocaleString("en");
const verdicts = (row, threshold) =>
  row.score >= threshold ? ["rude", "harmless"] : ["harmless", "rude"];

// Setting the same text again would drop what the user has marked in it.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
