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

// The page's own sentence about the result, and its remark on anything that was tried.
function answerAbove(plot) {
  const isAbove = (text) =>
    text.offsetParent && text.compareDocumentPosition(plot) & Node.DOCUMENT_POSITION_FOLLOWING;
  const last = (selector) => [...document.querySelectorAll(selector)].findLast(isAbove)?.innerText;
  return [last(".st-key-answer"), last(".st-key-remark")].join(" ");
}
