// A chart, as it stands on the screen, as a 16:9 image. The pages and the report both use this.

// In the points of a slide, so a size here is the size that the audience sees.
const SLIDE = { width: 960, height: 540, margin: 36, leastType: 14 };
const PIXELS_A_POINT = 4;
const MOST_SHRINK = 3;
const LEGEND_BELOW = { orientation: "h", x: 0, xanchor: "left", y: 0, yanchor: "bottom", yref: "container" };
// A web font would be measured, and then be missing from the image.
const FAMILY = '"Helvetica Neue", Helvetica, Arial, sans-serif';

// `about` has the `title`, a `subtitle`, a `footnote` with the model and the settings, and how
// `tall` the chart was meant to be in any window.
async function downloadSlide(plot, about) {
  const canvas = await drawSlide(plot, about);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await new Promise((resolve) => canvas.toBlob(resolve)));
  link.download = slideName(about.title);
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}

function slideName(title) {
  const words = title.toLowerCase().replace(/['’]/g, "").match(/[\p{L}\p{N}]+/gu) ?? [];
  return `${["babelscope", ...words.slice(0, 12)].join("-")}.png`;
}

async function drawSlide(plot, { title, subtitle, footnote, tall }) {
  const { width, height, margin } = SLIDE;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: width * PIXELS_A_POINT, height: height * PIXELS_A_POINT });
  const pen = canvas.getContext("2d");
  const ink = getComputedStyle(plot).color;
  pen.scale(PIXELS_A_POINT, PIXELS_A_POINT);
  pen.fillStyle = backgroundOf(plot);
  pen.fillRect(0, 0, width, height);

  pen.fillStyle = ink;
  let top = margin / 2;
  for (const [text, weight, size] of [[title, "bold", 24], [subtitle, "normal", 15]]) {
    pen.font = `${weight} ${size}px ${FAMILY}`;
    for (const line of wrapped(pen, text, width - 2 * margin)) {
      top += 1.3 * size;
      pen.fillText(line, margin, top, width - 2 * margin);
    }
    top += margin / 5;
  }

  pen.font = `12px ${FAMILY}`;
  let bottom = height - margin / 2;
  for (const line of wrapped(pen, footnote, width - 4 * margin).reverse()) {
    pen.fillText(line, margin, bottom, width - 4 * margin);
    bottom -= 15;
  }

  // A strip is not stretched over the whole slide, and a long chart shrinks before its rows touch.
  const room = { width: width - 2 * margin, height: bottom - top - margin / 5 };
  const size = { width: room.width, height: Math.min(room.height, 1.6 * tall) };
  const picture = await pictureOf(forSlide(plot, ink), size, Math.max(1, (0.8 * tall) / room.height));
  pen.drawImage(picture, margin, top + (room.height - size.height) / 2, size.width, size.height);

  Object.assign(pen, { font: `11px ${FAMILY}`, textAlign: "right", globalAlpha: 0.55 });
  pen.fillText("Babelscope", width - margin, height - margin / 2);
  return canvas;
}

// A picture cannot scroll, so a long legend moves under the chart, and then all of it shrinks.
async function pictureOf(figure, { width, height }, shrink) {
  const draft = document.body.appendChild(document.createElement("div"));
  draft.style.cssText = "position: fixed; visibility: hidden";
  const size = () => ({ width: width * shrink, height: height * shrink });
  const scrolls = () => draft.querySelector(".legend .scrollbar")?.getAttribute("height") > 0;
  try {
    await Plotly.newPlot(draft, figure.data, { ...figure.layout, ...size() });
    const legend = { ...figure.layout.legend, ...LEGEND_BELOW, maxheight: 0.4 };
    if (scrolls()) await Plotly.relayout(draft, { legend });
    while (scrolls() && shrink < MOST_SHRINK) {
      shrink *= 1.15;
      await Plotly.relayout(draft, size());
    }
    const fitted = { ...figure, layout: draft.layout };
    const picture = new Image();
    picture.src = await Plotly.toImage(fitted, { ...size(), scale: PIXELS_A_POINT / shrink });
    await picture.decode();
    return picture;
  } finally {
    Plotly.purge(draft);
    draft.remove();
  }
}

// A copy of a figure with its zoom, camera and hidden lines, but without its controls.
function stillOf(figure) {
  const { updatemenus, sliders, ...layout } = structuredClone(figure.layout);
  return { data: structuredClone(figure.data), layout };
}

function forSlide(plot, ink) {
  const { data, layout } = stillOf(plot);
  enlargeType(layout);
  layout.font = { size: SLIDE.leastType, ...layout.font, color: ink, family: FAMILY };
  return { data, layout, config: { plotGlPixelRatio: PIXELS_A_POINT } };
}

function enlargeType(part) {
  for (const [name, value] of Object.entries(part)) {
    if (!value || typeof value !== "object") continue;
    if (name.endsWith("font")) {
      delete value.family;
      value.size &&= Math.max(value.size, SLIDE.leastType);
    }
    enlargeType(value);
  }
}

function backgroundOf(element) {
  for (; element; element = element.parentElement) {
    const colour = getComputedStyle(element).backgroundColor;
    if (colour.startsWith("rgb(")) return colour; // any other is partly transparent
  }
  return "white";
}

function wrapped(pen, text, width) {
  const lines = [];
  for (const word of text.match(/\S+/g) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && pen.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
