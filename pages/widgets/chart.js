// The button under a chart. `downloadSlide` is from core/slide.js.

export default function ({ parentElement, data }) {
  const button = parentElement.querySelector(".slide-button");
  button.onclick = async () => {
    const plot = button.closest('[class*="st-key-chart-"]').querySelector(".js-plotly-plot");
    if (!plot?.layout) return; // not drawn yet
    button.disabled = true;
    try {
      await downloadSlide(plot, { ...data, subtitle: answerAbove(plot) });
    } finally {
      button.disabled = false;
    }
  };
}

// The nearest sentence about a result, which is in a container whose key starts with `answer`, and
// the tour's remark on what was tried.
function answerAbove(plot) {
  const isAbove = (text) =>
    text.offsetParent && text.compareDocumentPosition(plot) & Node.DOCUMENT_POSITION_FOLLOWING;
  const last = (selector) => [...document.querySelectorAll(selector)].findLast(isAbove)?.innerText;
  return [last('[class*="st-key-answer"]'), last(".st-key-remark")].join(" ");
}
