// Look-ups in RESULTS that the sections of a dataset's page share.
"use strict";

const METHODS = new Map(RESULTS.methods.map((method) => [method.name, method]));
const COLUMNS = new Map(RESULTS.columns.map((column) => [column.name, column]));
const PRIMARY = COLUMNS.get(RESULTS.decision?.metric) ?? RESULTS.columns[0];

const methodLabel = (name) => element("span", { className: "method" }, marker(METHODS.get(name)), name);

const clipValue = (clip, column, method) => clip.values[RESULTS.columns.indexOf(column)][clip.methods.indexOf(method)];

const viewerAddress = (state) => `${RESULTS.viewer}#${new URLSearchParams(state)}`;

/** Shows `method` beside the best of the others on that clip. */
function addressOfOutput(clip, column, method, frame) {
  const sign = column.higher_is_better ? -1 : 1;
  const others = clip.methods.filter((other) => other !== method);
  const [rival] = others.sort((a, b) => sign * (clipValue(clip, column, a) - clipValue(clip, column, b)));
  return viewerAddress({ clip: clip.name, a: method, ...(rival && { b: rival }), ...(frame >= 0 && { frame }) });
}

/** Fills a list of metrics, and calls `show` with the chosen column now and after each change. */
function chooseColumn(select, show) {
  fillSelect(select, RESULTS.columns.map((column) => [column.name, column.heading]), PRIMARY.name);
  select.addEventListener("change", () => show(COLUMNS.get(select.value)));
  show(PRIMARY);
}
