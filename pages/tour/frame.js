// The keys that change step. Streamlit's own shortcuts fall silent while a control has the focus,
// which is where a "Try it" leaves it.

const BUTTONS = { ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next" };
const TEXT_BOX = 'input[type="text"]';
const CONTROL = 'input, [role="slider"], [role="radiogroup"]';

export default function () {
  const done = new AbortController();
  const on = (type, listener) =>
    addEventListener(type, listener, { capture: true, signal: done.signal });
  // The arrows are a control's own while text is being typed, or once Tab has led to it.
  const page = document.body.dataset;
  const edit = (editing) => (editing ? (page.editing = "") : delete page.editing);

  on("pointerdown", ({ target }) => edit(target.matches(`${TEXT_BOX}:not([role="combobox"])`)));
  on("input", ({ target }) => target.matches(TEXT_BOX) && edit(true));
  on("keydown", (event) => {
    const { key, target } = event;
    if (key === "Tab" || key === "Enter") edit(key === "Tab");
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!(key in BUTTONS) || modified || event.isComposing) return;
    if (key.startsWith("Arrow") && "editing" in page && target.closest(CONTROL)) return;
    event.preventDefault();
    event.stopPropagation();
    document.querySelector(`.st-key-tour-${BUTTONS[key]} button`)?.click();
  });
  return () => done.abort();
}
