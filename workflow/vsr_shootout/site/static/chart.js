// The one place that talks to BokehJS: points and lines on two axes, in the page's colours.
"use strict";

Bokeh.logger.set_level("warn");

const CHARTS = new Map(); // by container: { spec, view, near }

// A chart is drawn when it comes near the window, so that the verdict does not wait for it.
const chartWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      chartWatcher.unobserve(target);
      CHARTS.get(target).near = true;
      renderChart(target);
    }
  },
  { rootMargin: "600px" },
);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => [...CHARTS.keys()].forEach(renderChart));

/**
 * `spec` is { x, y, series }. An axis is { label, log, whole, fromZero }. A series is { colour, marker, size, line,
 * dashed, points }, and a point { x, y, tip, address }; a point with a null is a gap.
 */
function drawChart(container, spec) {
  if (!CHARTS.has(container)) {
    CHARTS.set(container, {});
    container.classList.add("chart");
    chartWatcher.observe(container);
  }
  CHARTS.get(container).spec = spec;
  renderChart(container);
}

async function renderChart(container) {
  const chart = CHARTS.get(container);
  if (!chart.near) return;
  const earlier = chart.view;
  chart.view = (async () => {
    (await earlier)?.remove();
    return Bokeh.Plotting.show(makeFigure(chart.spec), container);
  })();
}

const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();

function makeFigure({ x, y, series }) {
  const points = series.flatMap((each) => each.points).filter((point) => point.x !== null && point.y !== null);
  const figure = Bokeh.Plotting.figure({
    sizing_mode: "stretch_both",
    tools: [],
    toolbar_location: null,
    x_axis_type: x.log ? "log" : "linear",
    x_range: axisRange(x, points.map((point) => point.x)),
    y_range: axisRange(y, points.map((point) => point.y)),
    background_fill_color: null,
    border_fill_color: null,
    outline_line_color: null,
  });
  styleAxis(figure.below[0], x);
  styleAxis(figure.left[0], y);
  for (const grid of figure.center) grid.grid_line_color = themeColour("--rule");
  const renderers = series.flatMap((each) => addSeries(figure, each));
  // A field in a tooltip is escaped; without `@`, the text would be read as HTML.
  figure.add_tools(new Bokeh.HoverTool({ renderers, tooltips: '<span style="color: #1c2024">@tip</span>' }));
  if (points.some((point) => point.address)) figure.add_tools(new Bokeh.TapTool({ renderers }));
  return figure;
}

function axisRange(axis, values) {
  const [to, from] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const all = (values.length ? values : [1]).map(to).concat(axis.fromZero ? [0] : []);
  const [low, high] = [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))];
  const padding = (axis.whole ? 0.03 : 0.08) * (high - low || Math.abs(high) || 1);
  return [axis.fromZero ? 0 : from(low - padding), from(high + padding)];
}

function styleAxis(axis, { label, log, whole }) {
  const [font, muted] = [getComputedStyle(document.body).fontFamily, themeColour("--muted")];
  axis.setv({
    axis_label: new Bokeh.PlainText({ text: label }), // a plain string could be taken for TeX
    axis_label_text_font: font,
    axis_label_text_font_style: "normal",
    axis_label_text_color: muted,
    major_label_text_font: font,
    major_label_text_font_size: "12px",
    major_label_text_color: muted,
    axis_line_color: null,
    major_tick_line_color: null,
    minor_tick_line_color: null,
  });
  if (log) {
    const ticks = [-3, -2, -1, 0, 1, 2, 3, 4].flatMap((power) => [1, 2, 5].map((digit) => Number(`${digit}e${power}`)));
    axis.ticker = new Bokeh.FixedTicker({ ticks });
    axis.formatter = new Bokeh.NumeralTickFormatter({ format: "0.[000]" });
  }
  if (whole) axis.ticker.min_interval = 1;
}

/** Returns the renderers that answer to the pointer. */
function addSeries(figure, { colour, marker, size = 7, line, dashed, points }) {
  const field = (name, missing) => points.map((point) => point[name] ?? missing);
  const source = new Bokeh.ColumnDataSource({ data: { x: field("x", NaN), y: field("y", NaN), tip: field("tip", "") } });
  const shared = { x: { field: "x" }, y: { field: "y" }, source, color: colour };
  if (line) figure.line({ ...shared, line_width: 1.75, line_dash: dashed ? [5, 4] : [] });
  if (!marker) return [];
  source.selected.properties.indices.change.connect(() => {
    const address = points[source.selected.indices[0]]?.address;
    if (address) location.href = address;
  });
  const pointed = !["circle", "square"].includes(marker); // these look smaller at the same size
  return [figure.scatter({ ...shared, marker, size: pointed ? 1.3 * size : size, fill_alpha: 0.85 })];
}
