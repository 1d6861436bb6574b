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

// The page's own sentence about the result, which names the layer and the figures. On the tour, a
// remark on what was tried takes its place, as the chart then shows that.
function answerAbove(plot) {
  const isAbove = (answer) =>
    answer.offsetParent && answer.compareDocumentPosition(plot) & Node.DOCUMENT_POSITION_FOLLOWING;
  const answers = document.querySelectorAll(".st-key-answer, .st-key-tour-remark");
  return [...answers].findLast(isAbove)?.innerText ?? "";
}
