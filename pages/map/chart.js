// The browser's half of the map: one plot, which every new figure updates.

const CLEAR = "rgba(0,0,0,0)";
const FULLSCREEN_ICON = {
  width: 16,
  height: 16,
  path: "M1 1h5v2H3v3H1zM10 1h5v5h-2V3h-3zM1 10h2v3h3v2H1zM13 10h2v5h-5v-2h3z",
};
const CONFIG = {
  displayModeBar: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["toImage", "autoScale2d", "resetCameraLastSave3d", "orbitRotation"],
  modeBarButtonsToAdd: [{ name: "Fullscreen", icon: FULLSCREEN_ICON, click: toggleFullscreen }],
};
const maps = new WeakMap();
let Plotly; // the map's own copy: Streamlit has another for its charts

export default function ({ parentElement, data, setStateValue }) {
  const plot = parentElement.querySelector(".map-chart");
  if (!maps.has(plot)) maps.set(plot, new MapChart(plot, data.library));
  const map = maps.get(plot);
  map.receive(data, (selection) => setStateValue("selection", selection));
  return () => setTimeout(() => plot.isConnected || map.remove());
}

class MapChart {
  drawing = Promise.resolve();
  shown = {};
  resizes = new ResizeObserver(() => this.fit());

  constructor(plot, library) {
    Object.assign(this, { plot, library });
  }

  receive(data, tell) {
    Object.assign(this, { data, tell });
    this.drawing = this.drawing.then(() => this.draw()).catch(reportError);
  }

  async draw() {
    Plotly ??= await load(this.library);
    const { plot, shown } = this;
    const { spec, version, title } = this.data;
    const { color, fontFamily } = getComputedStyle(plot);
    if (!plot.isConnected || (shown.version === version && shown.color === color)) return;
    this.shown = { version, color };
    if (shown.version !== version && this.selected) this.select([]);

    const { data, layout: { height, ...layout } } = JSON.parse(spec);
    plot.ariaLabel = title;
    plot.style.setProperty("--map-height", `${height}px`);
    Object.assign(layout, {
      template: themed(color, fontFamily),
      autosize: true,
      clickmode: "event+select",
      selectionrevision: version,
    });
    // A hidden group stays hidden from layer to layer, but not once the groups are others.
    layout.legend.uirevision = data.map((trace) => trace.name).join();
    await Plotly.react(plot, data, layout, CONFIG);
    if (shown.version === undefined) this.listen();
  }

  listen() {
    this.resizes.observe(this.plot);
    this.plot.on("plotly_selected", (event) => event && this.select(event.points));
    this.plot.on("plotly_deselect", () => this.select([]));
    this.plot.on("plotly_doubleclick", () => {
      if (!this.selected) return;
      this.select([]);
      Plotly.update(this.plot, { selectedpoints: null }, { selections: [] });
    });
  }

  // A typed sentence's star has no row.
  select(points) {
    const rows = points.map((point) => point.customdata).filter(Number.isInteger);
    if (!rows.length && !this.selected) return;
    this.selected = rows.length > 0;
    this.tell({ version: this.shown.version, rows });
  }

  fit() {
    const { offsetWidth, offsetHeight, _fullLayout: drawn } = this.plot;
    const differs = Math.abs(drawn.width - offsetWidth) + Math.abs(drawn.height - offsetHeight) > 2;
    if (offsetWidth && differs) Plotly.Plots.resize(this.plot);
  }

  // Browsers allow a page only a few WebGL contexts.
  remove() {
    this.resizes.disconnect();
    if (this.plot.layout) Plotly.purge(this.plot);
  }
}

// In place of Streamlit's template, whose colours only its own charts can read.
function themed(color, family) {
  return {
    layout: {
      font: { color, family },
      paper_bgcolor: CLEAR,
      plot_bgcolor: CLEAR,
      modebar: { bgcolor: CLEAR, color: "rgba(138,143,156,0.6)", activecolor: color },
      hoverlabel: { font: { family }, bordercolor: "rgba(138,143,156,0.6)" },
      coloraxis: { colorbar: { outlinewidth: 0 } },
    },
  };
}

function toggleFullscreen(plot) {
  return document.fullscreenElement ? document.exitFullscreen() : plot.requestFullscreen();
}

function load(src) {
  return new Promise((resolve, onerror) => {
    const onload = () => resolve(globalThis.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}
